"""What the States page hands to each of its parts."""

import param

import hmmscope as hs
from hmmscope.errors import counted
from hmmscope_explorer.shell.results import Inputs
from hmmscope_explorer.shell.views import Section

FIGURE_ROOM = {"min-height": "350px"}  # For a card with a chart, in a row that is as high as its contents.


def is_only_renamed(earlier: hs.HMM | None, model: hs.HMM) -> bool:
    """Whether the two differ at most in what they and their states are called, and in the states' order."""
    if earlier is None or set(earlier.states) != set(model.states):
        return False
    same = hs.order_states(earlier, model.states).with_(name=model.name, card=model.card, state_info=model.state_info)
    return same == model


def in_hand(inputs: Inputs) -> str:
    return f"{inputs.source[:60]} ({counted(len(inputs.held), 'sequence')})"


class StudySection(Section):
    """A part of the page. `measured` and `held` outlast a renaming, so that work that follows them is not redone."""

    page = "states"

    measured = param.Parameter(None, doc="The current model, perhaps under its states' earlier names and order.")
    held = param.Parameter((), doc="The sequences in hand.")
    shown = param.Parameter(None, doc="The atlas on show, as `AtlasData`, or None.")
