"""An architecture builds a model of a given size for some records, and trains it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ConfigDict, ValidationError

from hmmscope.api import architectures as package
from hmmscope.api.building import States, in_flow_order
from hmmscope.api.cards import with_training_card
from hmmscope.api.encoding import encode
from hmmscope.errors import InputError, listing
from hmmscope.model.hmm import HMM
from hmmscope.model.schema import Section
from hmmscope.plugins import module_named, module_names
from hmmscope.records import Record
from hmmscope.training import em
from hmmscope.training.criteria import supported_parameters
from hmmscope.training.em import Fit, Settings

DEFAULT_ARCHITECTURE = "plain"


class Architecture(Section):
    """A subclass's fields are its options, which may arrive as text. Its docstring's first line is shown to users."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    @classmethod
    def suits(cls, records: Sequence[Record], states: States) -> bool:
        """Whether to use this architecture when none is named."""
        return False

    def uses_labels(self, states: States) -> bool:
        return not isinstance(states, int)

    def build(self, records: Sequence[Record], states: States, seed: int) -> HMM:
        """The untrained model."""
        raise NotImplementedError

    def trained(self, model: HMM, records: Sequence[Record], settings: Settings) -> Fit:
        """Train what `build` made, calling `settings.progress` after each pass."""
        return em.scouted_fit(model, encode(model, records, settings.use_labels), settings)

    def finished(self, model: HMM, records: Sequence[Record], use_labels: bool) -> HMM:
        """Order and name a trained model's states, and fill in its card."""
        return with_training_card(in_flow_order(model), records, use_labels)

    def parameter_count(self, model: HMM, records: Sequence[Record], use_labels: bool) -> int:
        """The k of BIC."""
        return supported_parameters(model, encode(model, records, use_labels))


def architectures() -> dict[str, type[Architecture]]:
    """Each architecture by name, the default first. A class's `model_fields` describe its options."""
    names = sorted(module_names(package), key=lambda name: name != DEFAULT_ARCHITECTURE)
    return {name: module_named(package, name, "architecture").ARCHITECTURE for name in names}


def architecture_name(records: Sequence[Record], states: States, name: str | None = None) -> str:
    """`name`, or failing that the architecture that suits the records."""
    suited = (each for each, kind in architectures().items() if kind.suits(records, states))
    return name or next(suited, DEFAULT_ARCHITECTURE)


def architecture_for(
    records: Sequence[Record], states: States, name: str | None, options: Mapping[str, Any]
) -> Architecture:
    """An architecture with its options checked. An option that is None keeps its default."""
    if not records:
        raise InputError("There are no sequences to train on.")
    name = architecture_name(records, states, name)
    kind = module_named(package, name, "architecture").ARCHITECTURE
    given = {option.replace("-", "_"): value for option, value in options.items() if value is not None}
    if strangers := [option for option in given if option not in kind.model_fields]:
        known = f"Its options are {listing(kind.model_fields)}." if kind.model_fields else "It takes none."
        raise InputError(f"The {name} architecture has no option {listing(strangers)}. {known}")
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[-1]
        option = f"option {problem['loc'][0]}" if problem["loc"] else "options"
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(f"The {name} architecture cannot use its {option}: {reason}.") from None
