def test_the_explanation_waits_until_it_is_on_screen(visitor):
    visitor.open("page=decode&model=casino&position=7").sees("Why this label here?")
    assert not visitor.page.get_by_text("At position 7 of").count()
    visitor.page.get_by_role("heading", name="Why this label here?").scroll_into_view_if_needed()
    visitor.sees("At position 7 of")
    assert "prior (nats)" in visitor.download(visitor.card_button("Why this label here?", "CSV"))
    assert visitor.download_file(visitor.card_button("Which positions matter?", "PDF"))[1].startswith(b"%PDF")
