"""Run by `panel serve explorer` before the server opens its socket."""

from hmmscope_explorer.serving import secure_defaults, warm_up

secure_defaults()


def on_server_loaded(server_context: object) -> None:
    warm_up()
