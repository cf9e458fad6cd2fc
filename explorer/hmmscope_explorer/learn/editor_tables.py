"""A small model as tables of fields."""

from collections.abc import Iterable

import hmmscope as hs
from hmmscope_explorer.markup import action, field, html, table, term

_MAY_END = term("may end", "Whether a sequence may end in this state")
_CHECKBOX = '<input type="checkbox" data-action="toggle end:{}" aria-label="{} may end" {}>'


def _remover(what: str, index: int, name: str) -> str:
    return html(
        '<button type="button" data-action="remove {}:{}" title="Remove {}" aria-label="Remove {}">✕</button>',
        what,
        index,
        name,
        name,
    )


def editable_tables(model: hs.HMM) -> str:
    symbols, emissions, _ = model.emissions.display()

    def cells(kind: str, row: int, values: Iterable[float], labels: Iterable[str]) -> list[str]:
        return [
            field(f"{kind}:{row}:{at}", f"{value:.4g}", label)
            for at, (value, label) in enumerate(zip(values, labels, strict=True))
        ]

    starts = cells("start", 0, model.start, (f"start in {name}" for name in model.states))
    steps = (
        [
            field(f"state:{row}", name, f"name of state {row + 1}", "name"),
            field(f"label:{row}", model.labels[row], f"class of {name}", "name"),
            starts[row],
            *cells("transitions", row, model.transitions[row], (f"{name} to {other}" for other in model.states)),
            html(_CHECKBOX, row, name, "checked" * bool(model.ends[row])),
            _remover("state", row, name),
        ]
        for row, name in enumerate(model.states)
    )
    emits = (
        [name, *cells("emissions", row, emissions[row], (f"{name} emits {symbol}" for symbol in symbols))]
        for row, name in enumerate(model.states)
    )
    heads = (field(f"symbol:{at}", symbol, f"name of symbol {at + 1}", "name") for at, symbol in enumerate(symbols))
    return html(
        '<label class="named">Name {}</label><h3>States, start and transitions</h3>{}{} {}<h3>Emissions</h3>{}{}',
        field("name", model.name, "name of the model", "name"),
        table(["state", "class", "start", *(f"to {name}" for name in model.states), _MAY_END, ""], steps, "edit"),
        action("add state", "Add a state", "button"),
        action("add end", "Add an End state, which emits $", "button"),
        table(
            ["", *heads], [*emits, ["", *(_remover("symbol", at, symbol) for at, symbol in enumerate(symbols))]], "edit"
        ),
        action("add symbol", "Add a symbol", "button"),
    )
