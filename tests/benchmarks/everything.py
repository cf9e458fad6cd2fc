"""Each public function and command, on a small and a large input that the other benchmarks do not use."""

import tempfile
import time
from pathlib import Path

from tests.benchmarks.commands import measured, written
from tests.benchmarks.workloads import print_header, print_row, protein_lengths, proteins
from tests.conftest import COMMAND

import hmmscope as hs
from hmmscope.api.files import ASSETS
from hmmscope_explorer.app import Explorer, page_classes
from hmmscope_explorer.store import Store

EXAMPLES = ASSETS / "examples"


def seconds(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return f"{time.perf_counter() - began:.3f}"


def functions(model):
    def written_as(format):
        return lambda records: "".join(hs.format_decodings(hs.decode(model, records), format))

    return {
        "parse": lambda records: hs.parse("".join(hs.format_records(records))),
        "parse, wrapped": lambda records: hs.parse(
            "".join(f">x\n{each.sequence[:60]}\n{each.sequence[60:]}\n" for each in records)
        ),
        **{f"decode, {name}": lambda records, name=name: hs.decode(model, records, name) for name in hs.DECODERS},
        **{f"decode and write {format}": written_as(format) for format in hs.output_formats()},
        **{
            name: lambda records, name=name: getattr(hs, name)(model, records)
            for name in ("loops", "composition", "evaluate")
        },
        "sample with content": lambda records: hs.sample(model, len(records), 250, content={"H": 0.6}),
        "fit_discriminative": lambda records: hs.fit_discriminative(model, records, 1),
        "tracks, each of ten": lambda records: [hs.tracks(model, each, paths=7) for each in records[:10]],
    }


def page_actions(records):
    explorer = Explorer(Store())
    explorer.store.use_records(records, "upload")
    times = [seconds(setattr, explorer.store, "page", page) for page in page_classes()]
    explorer.store.jobs.close()
    return times


def main():
    small, large = (proteins(protein_lengths(count, seed=5), seed=5) for count in (5, 5000))
    print_header("seconds", "5 proteins", "5,000 proteins")
    for name, function in functions(hs.load("oss36")).items():
        function(small)
        print_row(name, seconds(function, small), seconds(function, large))
    page_actions(small)
    for page, *times in zip(page_classes(), page_actions(small), page_actions(large), strict=True):
        print_row(f"open {page}, on the server", *times)
    with tempfile.TemporaryDirectory() as folder:
        files = [written(Path(folder), f"{len(each)}.3line", each, "three-line") for each in (small, large)]
        for command in (
            "decode oss36",
            "decode ss-large",
            "decode membrane",
            "evaluate oss36",
            "loops oss36",
            "report oss36",
        ):
            print_row(
                f"hmmscope {command}", *(f"{measured(*COMMAND, *command.split(), file)[0]:.1f}" for file in files)
            )
        structures = [EXAMPLES / "1ubi.pdb.gz", EXAMPLES / "2hhb.pdb.gz"]
        for command in (
            ["models"],
            ["inspect", "ss-large"],
            ["sample", "oss36"],
            ["convert", "ss-large"],
            ["mutate", "oss36", files[0]],
            ["rebuild", "sa27", *structures],
            ["align", "sa27", *structures],
        ):
            print_row(f"hmmscope {command[0]}", f"{measured(*COMMAND, *command)[0]:.1f}", "")
