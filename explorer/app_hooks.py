"""Run by `panel serve explorer` before the server opens its socket."""

from hmmscope_explorer.shell.serving import keep_links_whole, secure_defaults, warm_up

secure_defaults()
keep_links_whole()


def on_server_loaded(server_context: object) -> None:
    warm_up()
