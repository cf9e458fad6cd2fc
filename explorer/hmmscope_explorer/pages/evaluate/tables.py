"""The Evaluate page's tables for saving, under headings that say what the numbers are."""

from typing import Any

from hmmscope import late_pandas as pd
from hmmscope_explorer.figures import score_text
from hmmscope_explorer.figures.score_text import CLASS_SCORES, worded
from hmmscope_explorer.pages.evaluate.report import Report

_LOW, _HIGH = "95% interval from", "95% interval to"


def scores(report: Report) -> Any:
    known = score_text.scores()
    rows = [
        (each.model.name, worded(known[name][0], each.model), *score, known[name][1])
        for each in report.results
        for name, score in each.scores.items()
    ]
    return pd.DataFrame(rows, columns=["model", "score", "value, %", _LOW, _HIGH, "meaning"])


def classes(report: Report) -> Any:
    first = report.results[0]
    titles: dict[str, str] = {}
    for name, (title, _) in CLASS_SCORES.items():
        own = worded(title, first.model)
        titles |= {name: own, f"{name}_low": f"{own}: {_LOW}", f"{name}_high": f"{own}: {_HIGH}"}
    return _of_first(report, first.class_table().rename(columns=titles | {"positions": "true positions"}))


def confusion(report: Report) -> Any:
    table = report.results[0].confusion_table()
    titles = {title: f"positions predicted {title}" for title in table.columns[1:]}
    return _of_first(report, table.rename(columns=titles | {"true": "true class"}))


def calibration(report: Report) -> Any:
    titles = {
        "from": "posterior from, %",
        "to": "posterior to, %",
        "confidence": "mean posterior, %",
        "accuracy": "labelled right, %",
    }
    tables = [each.calibration().rename(columns=titles).assign(model=each.model.name) for each in report.results]
    return pd.concat(tables).set_index("model")


def records(report: Report) -> Any:
    """Where two models are compared, each score's heading names its model."""
    first = report.results[0]
    table = first.record_table()[["id", "positions"]].rename(columns={"positions": "scored positions"})
    for number, each in enumerate(report.results):
        whose = f" of {each.model.name} ({('first', 'second')[number]})" if report.comparison else ""
        for name, passed in each.verdicts.items():
            table[f"{name}{whose} is right"] = passed
        for title, values in (("Q3", each.protein_q3), ("SOV", each.protein_sov)):
            table[f"{worded(title, each.model)}{whose}, %"] = values
    return table


def _of_first(report: Report, table: Any) -> Any:
    return table.assign(model=report.results[0].model.name).set_index("model")
