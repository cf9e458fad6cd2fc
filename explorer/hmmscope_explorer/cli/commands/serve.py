from pathlib import Path
from typing import Annotated

import typer

from hmmscope.errors import InputError


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 5006,
    address: Annotated[str, typer.Option(help="0.0.0.0 lets others on your network in.")] = "127.0.0.1",
    models: Annotated[Path | None, typer.Option(metavar="DIR", help="Offer the model files in this folder.")] = None,
    lessons: Annotated[Path | None, typer.Option(metavar="DIR", help="Offer the lessons in this folder.")] = None,
    show: Annotated[bool, typer.Option("--show", help="Open a browser.")] = False,
) -> None:
    """Start the explorer."""
    import panel as pn

    from hmmscope_explorer.shell import serving
    from hmmscope_explorer.shell.app import explorer_for_visitor
    from hmmscope_explorer.shell.catalog import load_catalog

    catalog, address = load_catalog(models, lessons), address or serving.LOOPBACK
    serving.secure_defaults()
    try:
        server = pn.serve(
            dict.fromkeys(["/", "/explorer"], lambda: explorer_for_visitor(catalog)),  # As `panel serve` names it.
            port=port,
            address=address,
            title="hmmscope",
            show=show,
            start=False,
            verbose=False,
            check_unused_sessions_milliseconds=2_000,
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {address}, port {port}: {error.strerror}. Try another --port.") from None
    first, *others = serving.links(address, server.port)
    print(f"hmmscope is at {first}" if serving.is_loopback(address) else f"Hand out this link: {first}")
    for link in others:
        print(f"  or {link}")
    print("Press Ctrl-C to stop.", flush=True)
    serving.warm_up()
    server.run_until_shutdown()
