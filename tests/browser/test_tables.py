from tests.conftest import CASES


def test_the_menus_over_a_preview_change_how_a_table_is_read(visitor):
    visitor.open("page=train&model=casino")
    visitor.upload("Open data", "year.csv", (CASES / "year.csv").read_bytes())
    visitor.sees("year.csv: 1 sequence, 30 positions by year; flow")
    visitor.page.get_by_label("Use of the column year").select_option("observed")
    visitor.sees("year.csv: 1 sequence, 30 positions; year, flow")
    visitor.press("Undo my choices")
    visitor.sees("by year")
    visitor.press("Train")
    visitor.sees("Converged")
    visitor.press("Keep as current model")
    visitor.settle().go_to("Decode")
    visitor.sees("Position 1994")
    assert visitor.download(visitor.card_button("sequence", "CSV")).splitlines()[1].startswith("1980,0.14")
