"""What the Evaluate page works out in the background, and how its tables read."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import hmmscope as hs
from hmmscope.api.evaluation import evaluation_steps
from hmmscope.errors import InputError
from hmmscope_explorer import score_text
from hmmscope_explorer.figures import palette
from hmmscope_explorer.markup import facts, html, joined, swatch, table, term

_SHADED = '<span title="{:.1%} of the true class" style="display:block;padding:0 4px;background:{}{:02x}">{:,}</span>'
_MOST_CLASSES = 6  # In the confusion table on the page. The CSV has all.
MEANINGS = {
    spelling: meaning
    for title, meaning in (*score_text.SCORES.values(), *score_text.CLASS_SCORES.values())
    for spelling in (title, score_text.worded(title, None))
}


class Report(NamedTuple):
    results: list[hs.Evaluation]
    comparison: hs.Comparison | None
    distance: float | None
    notes: list[str]
    left_out: tuple[str, ...] = ()  # Why the first model could not score a record.


def report_steps(
    models: list[hs.HMM], records: Any, options: Mapping[str, Any], earlier: Report | None = None
) -> Iterator[str | Report]:
    """`earlier` is a report on the same first model, records and options, whose scores are then kept."""
    results, left_out = (earlier.results[:1], earlier.left_out) if earlier else ([], ())
    skipped = list(left_out)
    notes, comparison, distance = [], None, None
    try:
        for model in models[len(results) :]:
            own = results[0].records if results else records
            for step in evaluation_steps(model, own, skipped=lambda _, error: skipped.append(str(error)), **options):
                if isinstance(step, str):
                    yield f"{model.name}: {step}"
                else:
                    left_out = left_out if results else tuple(skipped)
                    results.append(step)
                    _ = step.scores, step.class_scores  # The bootstrap, while still in the background.
        if len(results) > 1:
            comparison = hs.compare(*results)
            with suppress(InputError):  # Models that emit different symbols have no distance.
                distance = hs.distance(models[0], models[1], seed=options["seed"])
    except InputError as error:
        notes.append(f"No comparison: {error}" if results else str(error))
        del results[1:]
    if skipped:
        notes.append(f"{len(skipped):,} left out. {skipped[0]}")
    notes += [f"{each.model.name}: {text}" if comparison else text for each in results for text in each.notes]
    yield Report(results, comparison, distance, notes, left_out)


def _explained(header: list[str], rows: list[list[str]]) -> str:
    """A table whose scores have tooltips, and whose intervals are pale."""

    def cell(text: str) -> str:
        if text in MEANINGS:
            return term(text, MEANINGS[text])
        value, bracket, interval = text.partition(" (")
        return (
            html('<b>{}</b> <span class="muted" style="white-space:nowrap">({}</span>', value, interval)
            if bracket
            else text
        )

    return table(list(map(cell, header)), [list(map(cell, row)) for row in rows])


def describe_scores(report: Report) -> str:
    parts = [_explained(*score_text.score_rows(report.results))]
    if report.comparison:
        rows = score_text.comparison_rows(report.comparison, report.distance)[1]
        parts.append(facts((term(name, score_text.COMPARISONS[name]), text) for name, text in rows))
    elif not report.results[0].verdicts:
        titles = [score_text.worded(title, report.results[0].model) for title in ("Q3", "SOV")]
        parts += [html('<p class="muted"><b>{}.</b> {}.</p>', title, MEANINGS[title]) for title in titles]
    return joined(parts)


def _class_names(model: hs.HMM) -> list[str]:
    colours = zip(model.classes, palette.class_colours(model), strict=True)
    return [swatch(colour, model.class_name(label)) for label, colour in colours]


def describe_classes(result: hs.Evaluation) -> str:
    header, rows = score_text.class_rows(result)
    named = [[name, *row[1:]] for name, row in zip(_class_names(result.model), rows, strict=True)]
    return joined([_explained(header, named), _explained(*score_text.type_rows(result)) if result.types else ""])


def describe_confusion(result: hs.Evaluation) -> str:
    classes = result.model.classes
    if len(classes) > _MOST_CLASSES:
        return f"With {len(classes):,} classes the matrix is too wide to show. Save it as CSV."
    rows = []
    for name, counts in zip(_class_names(result.model), result.confusion.tolist(), strict=True):
        shares = [(count / max(sum(counts), 1), count) for count in counts]
        rows.append([name, *(html(_SHADED, share, palette.SKY, int(180 * share), count) for share, count in shares)])
    return table(["true", *(f"as {label}" for label in classes)], rows)
