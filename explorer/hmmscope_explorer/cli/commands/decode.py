from collections.abc import Iterator
from typing import Annotated

import typer

import hmmscope as hs
from hmmscope.errors import InputError
from hmmscope_explorer.cli import options
from hmmscope_explorer.cli.console import SOME_SKIPPED, check_output, emit, note


class _Skipped:
    """Names each skipped record. If nothing at all could be decoded, that is one error and not a list."""

    def __init__(self) -> None:
        self.count = 0
        self._unsaid: list[str] = []

    def __call__(self, record: "hs.Record", error: InputError) -> None:
        self.count += 1
        self._unsaid.append(str(error) if record.id in str(error) else f"{record.id}: {error}")

    def _say(self) -> None:
        for message in self._unsaid:
            note(f"skipped: {message}")
        self._unsaid.clear()

    def watching(self, decodings: Iterator["hs.Decoding"]) -> Iterator["hs.Decoding"]:
        any_decoded = False
        for decoding in decodings:
            any_decoded = True
            self._say()
            yield decoding
        if not any_decoded and self._unsaid:
            others = f" None of the {self.count:,} records could be decoded." if self.count > 1 else ""
            raise InputError(self._unsaid[0] + others)
        self._say()


def command(
    model: options.Model,
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Sequence files; - is standard input.")],
    decoder: options.Decoder = None,
    format: Annotated[
        str, typer.Option(help="three-line, fasta, tsv, json and more: see docs/formats.md.")
    ] = "three-line",
    output: options.Output = None,
) -> None:
    """Label each position of each sequence."""
    check_output(output, [model, *inputs])
    loaded, skipped = hs.load(model), _Skipped()
    records = (record for path in inputs for record in hs.stream(path, loaded))
    decodings = hs.decode_stream(
        loaded, records, decoder, with_posteriors=hs.format_needs_posteriors(format), skipped=skipped
    )
    emit(hs.format_decodings(skipped.watching(decodings), format), output)
    if skipped.count:
        raise typer.Exit(SOME_SKIPPED)
