"""What is kept, for whom and for how long."""

import gzip

import pytest

import hmmscope as hs
from hmmscope_explorer.shell import limits
from hmmscope_explorer.shell.connection import Connection
from hmmscope_explorer.shell.data import Data
from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.shell.store_links import store_settings
from hmmscope_explorer.shell.workspace import Workspaces

PROTEINS, ROLLS = ">a\nMKVLAAGIEW\n>b\nGSHMTEYKLV\n", ">r\n1266636\n"


def names(store):
    return [item.name for item in store.items]


def reloaded(store):
    return Store(query=store_settings(store), workspace=store.workspace)


def test_a_name_never_overwrites_and_the_same_file_is_kept_once():
    store = Store()
    for text in (PROTEINS, ">c\nMMMKKV\n", PROTEINS):
        store.take(text, "mine.fa")
    for name in ("ss3", "oss36", "ss3"):
        store.use_model(hs.load(name).with_(name="trained"))
    assert names(store) == ["mine.fa", "mine.fa #2", "trained", "trained #2"]
    assert (store.source, store.model_title) == ("mine.fa", "trained (yours)")


def test_an_edit_replaces_an_earlier_edit_but_never_an_upload(toy):
    store = Store()
    store.use_model(toy)
    for start in ([0.1, 0.9], [0.2, 0.8]):
        store.use_model(store.model.with_(start=start), replacing=store.model)
    assert [item.value.start[0] for item in store.items] == [0.5, 0.2]


def test_only_an_edit_travels_in_a_link_and_an_old_link_opens_it_as_it_was(toy):
    store = Store()
    store.use_model(toy)
    stranger = Store(query=store_settings(store))
    assert stranger.model_name == "oss36" and "never opens another visitor's uploads" in stranger.message[1]
    store.use_model(toy.with_(start=[0.1, 0.9]), replacing=toy)
    link = store_settings(store)
    assert Store(query=link).model.start[0] == 0.1 and reloaded(store).model is store.model
    store.use_model(toy.with_(start=[0.2, 0.8]), replacing=store.model)
    store.follow(link)
    assert store.model.start[0] == 0.1 and [item.value.start[0] for item in store.items] == [0.5, 0.2, 0.1]


def test_data_that_the_model_cannot_read_waits_for_one_that_can():
    store = Store()
    with pytest.raises(hs.InputError, match=r"rolls.txt is kept.* oss36 cannot read it.* Train page"):
        store.take(ROLLS, "rolls.txt")
    assert store.source == "the examples" and store.data.value.records()[0].sequence == "1266636"
    store = reloaded(store)
    assert "These are the examples" in store.message[1]
    store.choose_model("casino")
    assert (store.source, store.record.sequence, store.message[1]) == ("rolls.txt", "1266636", "")


def test_samples_of_numbers_are_told_apart_by_their_values():
    store = Store(query={"model": "sa27"})
    for seed in (1, 2, 1):
        drawn = hs.sample(store.model, length=5, seed=seed)
        store.use_records(drawn, "the samples")
        assert store.record.text == drawn[0].text
    assert names(store) == ["the samples", "the samples #2"]


def test_a_file_is_read_once_for_a_model():
    data, model = Data.of(PROTEINS, "mine.fa"), hs.load("ss3")
    first = data.records(model)
    assert list(first) == hs.parse(PROTEINS, model=model) and data.records() is data.records()
    assert data.records(model) is first


def test_two_tabs_share_items_and_keep_their_own_choices(toy):
    first = Store()
    second = Store(workspace=first.workspace)
    first.use_model(toy.with_(name="mine"), replacing=first.model)
    assert second.model_name == "oss36"
    second.choose_model("mine (yours)")
    first.use_model(first.model.with_(start=[0.1, 0.9]), replacing=first.model)
    assert second.model is first.model
    first.workspace.remove(first.model_item.id)
    assert second.model_name == "oss36" and "mine was removed" in second.message[1]


def test_a_page_keeps_its_own_things_across_a_reload():
    store = Store()
    item = store.workspace.add("search", "results.json", {"best": 7}, page="train", key="search")
    store.places = {"casino": {"fair": (1, 2)}}
    again = reloaded(store)
    again.open_item(again.items[0])
    assert (again.page, again.query["search"], again.places) == ("train", item.id, store.places)
    assert again.workspace.get(item.id, "search").value == {"best": 7} and not again.workspace.get(item.id, "data")


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MOST_ITEMS", 1, "you have 1 items"),
        ("LARGEST_WORKSPACE", 5_000, "your work would be over"),
        ("LARGEST_OF_ALL_WORKSPACES", 5_000, "this server holds all"),
    ],
)
def test_past_a_bound_the_newcomer_is_refused(monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    store = Store()
    store.take(PROTEINS, "first.fa")
    with pytest.raises(hs.InputError, match=f"second.fa.gz was not kept: {message}"):
        store.take(gzip.compress(b">p\n" + b"M" * 5_000), "second.fa.gz")
    assert names(store) == [store.source] == ["first.fa"]


def test_work_expires_only_after_the_last_tab_has_closed_and_then_makes_room(monkeypatch):
    monkeypatch.setattr(limits, "MOST_WORKSPACES", 1)
    hours = [0]
    server = Workspaces(lambda: hours[0] * 3600)
    first, second = Store(workspace=server.open("first")), Store(workspace=server.open("second"))
    first.take(PROTEINS, "mine.fa")
    hours[0] = 100
    first.close()
    hours[0] += limits.KEPT_HOURS
    with pytest.raises(hs.InputError, match="this server holds all"):
        second.take(PROTEINS, "theirs.fa")
    assert server.open("first") is first.workspace
    hours[0] += 1
    second.take(PROTEINS, "theirs.fa")
    assert server.open("first").items == ()


def test_expired_work_is_named():
    store = Store()
    connection = Connection("key", store.tell)
    connection._handle_msg({"lost": ["mine.fa", "trained"], "is_same_server": True})
    assert "expired after 12 hours away, so these are gone: mine.fa, trained." in store.message[1]
