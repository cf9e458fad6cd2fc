"""The results file of a search over sizes."""

from functools import cache

from pydantic import ValidationError

from hmmscope.api.files import ASSETS, in_memory
from hmmscope.errors import InputError
from hmmscope.model.schema import first_problem
from hmmscope.training.search_results import SearchResults


def search_text(results: SearchResults) -> str:
    """The contents of a results file, with a line for each size."""
    return results.model_dump_json(exclude_defaults=True).replace('{"size":', '\n{"size":') + "\n"


def parse_search(content: bytes | str, name: str = "the file") -> SearchResults:
    """A search's results, from the contents of its `results.json`."""
    try:
        return SearchResults.model_validate_json(in_memory(content, name).text())
    except ValidationError as error:
        raise InputError(f"{name} is not the results.json of hmmscope select ({first_problem(error)}).") from None


@cache
def stored_search() -> SearchResults:
    """The bundled three-step search on protein secondary structure."""
    return parse_search((ASSETS / "searches" / "secondary-structure.json").read_bytes())
