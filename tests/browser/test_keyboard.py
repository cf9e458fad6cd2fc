"""Every control has a name for a screen reader and can be reached with Tab, and the main jobs need no mouse."""

import pytest

CONTROLS = ("button", "checkbox", "combobox", "slider", "spinbutton", "textbox", "tab", "link")
VIEWS = [
    "page=model",
    "page=decode&model=membrane",
    "page=loops",
    "page=sample",
    "page=evaluate",
    "page=train&more=1&model=casino",
    "page=structure&model=sa27",
    "page=learn&lesson=forward",
    "page=learn&tool=editor",
    "page=learn&tool=baum-welch",
    "page=learn&tool=exercises",
]
# Tabs are walked with the arrow keys.
_UNREACHABLE = """() => {
  const found = [], walk = (root) => root.querySelectorAll("*").forEach((each) => {
    if (each.shadowRoot) walk(each.shadowRoot)
    const isControl = each.matches("button, a[href], .MuiButtonBase-root, select, [role=slider]")
    const isExempt = each.disabled || each.matches("[role=tab], .Mui-disabled, select > button")
    if (!isControl || !each.checkVisibility() || isExempt) return
    const takers = [each, ...each.querySelectorAll("input"), ...each.closest(".MuiInputBase-root")?.children ?? []]
    if (!takers.some((taker) => taker.tabIndex >= 0 && taker.checkVisibility())) found.push(each.outerHTML)
  })
  walk(document)
  return found
}"""


def unnamed(visitor):
    session = visitor.context.new_cdp_session(visitor.page)
    return [
        session.send("DOM.getOuterHTML", {"backendNodeId": node["backendDOMNodeId"]})["outerHTML"][:300]
        for node in session.send("Accessibility.getFullAXTree")["nodes"]
        if not node["ignored"] and node["role"]["value"] in CONTROLS and not node.get("name", {}).get("value")
    ]


@pytest.mark.parametrize("view", VIEWS)
def test_controls_have_names_and_take_the_focus(visitor, view):
    visitor.open(view).settle(1)
    assert not [*unnamed(visitor), *visitor.page.evaluate(_UNREACHABLE)]


def test_a_clicker_steps_the_trellis_and_enter_walks_a_lesson(visitor):
    visitor.open("page=learn&model=casino&sequence=66316&step=1")
    for key, step in (("PageDown", "2"), ("ArrowRight", "3"), ("PageUp", "2")):
        visitor.page.keyboard.press(key)
        visitor.wait_for_link(step=step)
    visitor.open("lesson=forward").page.get_by_role("button", name="Next step").focus()
    for part in "23":
        visitor.settle().page.keyboard.press("Enter")
        visitor.wait_for_link(part=part)


def test_a_file_is_opened_and_a_row_picked_without_a_mouse(visitor):
    visitor.open("page=decode&model=ss3").page.get_by_role("button", name="Paste").focus()
    with visitor.page.expect_file_chooser() as chooser:
        visitor.page.keyboard.press("Tab")
        visitor.page.keyboard.press("Enter")
    chooser.value.set_files({"name": "two.fa", "mimeType": "text/plain", "buffer": b">one\nMKVLA\n>two\nEELLKK\n"})
    visitor.page.get_by_role("button", name="two", exact=True).press("Enter")
    visitor.sees("two, 6 residues")
