"""Captions, which end by saying which model a figure shows."""

import hashlib
from contextlib import suppress
from importlib import metadata

import hmmscope as hs
from hmmscope.errors import counted
from hmmscope_explorer.figures.printing.sheet import plain


def program() -> str:
    with suppress(metadata.PackageNotFoundError):
        return f"hmmscope {metadata.version('hmmscope')}"
    return "hmmscope"


def _checksum(model: hs.HMM) -> str:
    """Two training runs often share a name, but never this."""
    return hashlib.sha256(hs.model_text(model).encode()).hexdigest()[:12]


def caption(model: hs.HMM | None, subject: str, *sentences: str) -> str:
    """Empty sentences are left out."""
    if model is None:
        return plain(" ".join(filter(None, (f"{subject}.", *sentences, f"Drawn with {program()}."))))
    card, count = model.card, len(model.states)
    facts = (
        card.title or counted(count, "state"),
        card.trained_on and f"trained on {card.trained_on}",
        f"checksum {model.derived(_checksum)}",
    )
    opening = f"{subject} of the hidden Markov model “{model.name}”."
    closing = f"Model: {'; '.join(filter(None, facts))}. Drawn with {program()}."
    return plain(" ".join(filter(None, (opening, *sentences, closing))))
