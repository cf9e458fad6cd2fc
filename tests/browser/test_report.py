from tests.browser.driver import Visitor

import hmmscope as hs


def test_a_report_opens_offline_and_keeps_names_as_text(run, browser, tmp_path):
    odd = "</script><img/id=injected/src=x>"
    model = hs.load("oss36")
    hs.save(model.with_(name=odd), tmp_path / "model.json")
    result = run(
        "report", "model.json", "-", "-o", "report.html", stdin=f">{odd}\n{hs.examples(model)[1].sequence}\n>empty\n"
    )
    assert result.returncode == 1 and "empty is empty" in result.stderr
    visitor = Visitor(browser, "")
    visitor.context.set_offline(True)
    visitor.page.goto((tmp_path / "report.html").as_uri())
    visitor.page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
    assert (
        visitor.source("graph nodes")["name"] == list(model.titles)
        and len(visitor.source("track letters in view")["text"]) == 76
    )
    visitor.sees(odd)
    visitor.sees("What each state means")
    assert visitor.page.locator("#injected").count() == 0 and visitor.problems == []
    visitor.context.close()
