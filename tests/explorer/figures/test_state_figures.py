"""The atlas outside its page: in `hmmscope figure` and in `hmmscope report`."""

import pytest
from matplotlib.collections import PatchCollection
from matplotlib.colors import to_hex

import hmmscope as hs
import hmmscope_explorer as hx
from hmmscope.errors import InputError
from hmmscope_explorer.figures import palette
from hmmscope_explorer.standalone.report import build_report

OSS36, CASINO = hs.load("oss36"), hs.load("casino")


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("surroundings", {"selected": "C6"}),
        ("places", {"selected": "C6"}),
        ("angles", {"selected": "C6"}),
        ("enrichment", {"selected": "C6", "of": "RSA"}),
        ("enrichment", {"of": "dssp8"}),
        ("ablation", {}),
        ("stability", {}),
    ],
)
def test_a_figure_has_its_width_and_says_where_its_numbers_are_from(kind, options):
    figure = hx.print_figure(OSS36, kind, width=85, **options)
    assert figure.get_figwidth() * 25.4 == pytest.approx(85)
    figure.draw_without_rendering()
    assert figure.axes[0].get_position().width > 0.7
    assert hs.stored_atlas(OSS36).source in figure.caption
    assert "C6 (helix N-cap)" in figure.caption


@pytest.mark.parametrize(
    ("model", "kind", "options", "advice"),
    [
        (OSS36, "places", {}, "with --state"),
        (OSS36, "places", {"selected": "X9"}, "no state X9"),
        (OSS36, "enrichment", {}, "with --of"),
        (OSS36, "enrichment", {"of": "nothing"}, "no annotation called nothing"),
        (CASINO, "places", {"selected": "fair", "records": ["1666"]}, "no segments"),
        (CASINO, "angles", {"selected": "fair"}, "no pair of angles"),
        (CASINO, "stability", {"records": ["1666"]}, "with --against"),
    ],
)
def test_a_figure_says_what_it_lacks(model, kind, options, advice):
    with pytest.raises(InputError, match=advice):
        hx.print_figure(model, kind, **options)


def test_a_printed_logo_has_the_colours_of_its_key():
    axes = hx.print_figure(OSS36, "surroundings", selected="C6").axes[0]
    axes.figure.draw_without_rendering()
    letters = [each for each in axes.collections if isinstance(each, PatchCollection)]
    fills = {to_hex(fill).upper() for each in letters for fill in each.get_facecolor()}
    assert len(fills) > 3 and fills <= {*palette.SERIES, palette.NEUTRAL}


def test_the_command_counts_an_annotation_on_the_given_data(run, tmp_path):
    (tmp_path / "rolls.fasta").write_text(">game\n" + "12345" * 8 + "6" * 40 + "\n")
    (tmp_path / "cheating.bed").write_text("game\t40\t80\n")
    result = run("figure", "casino", "enrichment", "rolls.fasta", "--annotation", "cheating.bed", "-o", "e.svg")
    assert "Counted on rolls.fasta (1 sequence, 80 positions)" in result.stderr
    assert "cheating" in (tmp_path / "e.svg").read_text()


def test_a_report_has_the_stored_atlas():
    page, _ = build_report(OSS36)
    assert all(sentence in page for sentence in hs.stored_atlas(OSS36).table.loc[["C6", "C12"], "sentence"])


def test_a_reports_atlas_is_counted_on_the_input_that_decodes():
    model = hs.name_state(CASINO, "loaded", "<img src=x>")
    records = [hs.Record("good", "66666666661"), hs.Record("bad", "")]
    page, problems = build_report(model, records, "rolls.txt")
    assert len(problems) == 1 and "Counted on rolls.txt (1 sequence, 11 positions)" in page
    assert f"<td>{hs.posteriors(model, ['66666666661'])[0][:, 1].mean():.1%}</td>" in page
    assert "loaded (&lt;img src=x&gt;)" in page.split("What each state means")[1]
