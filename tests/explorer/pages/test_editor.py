"""What is typed in the Editor is not lost."""

from urllib.parse import parse_qsl

import hmmscope as hs
from hmmscope_explorer.pages.learn.editor import EditorTool
from hmmscope_explorer.shell.app import Explorer
from hmmscope_explorer.shell.store import Store


def opened(link="page=learn&tool=editor&model=casino", workspace=None):
    explorer = Explorer(Store(query=dict(parse_qsl(link.lstrip("?"))), workspace=workspace))
    explorer.finish_painting()
    return explorer, explorer.pages["learn"].part(EditorTool)


def first_row(editor):
    return [cell.text for cell in editor.draft.rows["transitions", 0].cells]


def type_row(editor, *texts):
    for column, text in enumerate(texts):
        editor.edit(f"transitions:0:{column}", text)


def test_an_unfinished_row_outlasts_a_reload_and_a_change_of_model():
    explorer, editor = opened()
    for typed, shown in ((["2/3"], ["2/3", "0.05"]), (["2/3", "1/3"], ["2/3", "1/3"]), (["?"], ["?", "1/3"])):
        type_row(editor, *typed)
        explorer, editor = opened(explorer.link(), explorer.store.workspace)
        title = explorer.store.model_title
        explorer.store.choose_model("weather")
        explorer.store.choose_model(title)
        assert first_row(editor) == shown
    assert list(explorer.store.own_models) == ["casino-edited (yours)"]
    explorer.store.choose_model("casino")
    assert first_row(editor) == ["0.95", "0.05"]


def test_starting_afresh_and_undoing_leave_other_models_alone():
    explorer, editor = opened()
    store = explorer.store
    type_row(editor, "0.6", "0.4")
    editor.start_afresh()
    type_row(editor, "0.3", "0.7")
    store.choose_model("casino-edited (yours)")
    with store.reporting():
        editor.undo()
    assert "nothing to undo" in store.message[1]
    assert [model.transitions[0, 0] for model in store.own_models.values()] == [0.6, 0.3]


def test_editing_the_stand_in_keeps_ones_own_large_model():
    explorer, editor = opened()
    explorer.store.use_model(large := hs.load("oss36").with_(name="mine"))
    type_row(editor, "0.6", "0.4")
    assert explorer.store.own_models["mine (yours)"] is large and explorer.store.model.transitions[0, 0] == 0.6
    editor.undo()
    assert explorer.store.model is large and first_row(editor) == ["0.6", "0.05"]
