"""The fields in which a visitor names, colours, groups and orders states."""

from collections.abc import Sequence

from markupsafe import Markup

import hmmscope as hs
from hmmscope.errors import InputError
from hmmscope_explorer.figures import palette
from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.widgets.markup import choice, field, html, joined

_COLOURS = dict(
    zip(palette.SERIES, ("blue", "vermilion", "green", "orange", "purple", "sky", "yellow", "grey"), strict=True)
)


def fields(model: hs.HMM, state: str) -> Markup:
    """Each field's name holds its state, since another may be on show by the time that its text arrives."""
    info = model.info(state)
    colours = {"": "its class's", **_COLOURS}
    colours.setdefault(info.colour, info.colour)
    controls = {
        "Name": field(f"name:{state}", info.name, "Name of the state", "name"),
        "Group": field(f"group:{state}", info.group, "Group of the state", "name"),
        "Colour": choice(f"colour:{state}", colours, info.colour, "Colour of the state"),
        "Order": field(f"order:{state}", str(model.state_index(state) + 1), "Its place in the order of the states"),
    }
    return joined(html("<label>{} {}</label>", title, control) for title, control in controls.items())


def _moved(states: Sequence[str], state: str, place: str) -> list[str]:
    if not (place.strip().isdecimal() and 1 <= int(place) <= len(states)):
        raise InputError(f"A place in the order is a whole number from 1 to {len(states):,}.")
    others = [each for each in states if each != state]
    others.insert(int(place) - 1, state)
    return others


def edit(store: Store, name: str, text: str) -> None:
    """Take what was typed into one of `fields`."""
    key, _, state = name.partition(":")
    if key == "order":
        keep(store, hs.order_states(store.model, _moved(store.model.states, state, text)))
    elif key in ("name", "group", "colour"):
        keep(store, hs.name_state(store.model, state, **{key: text}))


def keep(store: Store, model: hs.HMM) -> None:
    """Make it the visitor's own. One that is theirs already is revised, since none of its probabilities changes."""
    if model == store.model:
        return
    if store.model_item is not None:
        store.workspace.revise(store.model_item, store.model_item.name, model)
    store.use_model(model)
