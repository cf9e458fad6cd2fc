import hmmscope as hs
from hmmscope_explorer.cli.console import print_table


def command() -> None:
    """List the bundled models."""
    models = map(hs.load, hs.bundled_models())
    print_table(["name", "states", "description"], ((each.name, len(each.states), each.card.title) for each in models))
