"""The frame around the pages: tabs, the choice of model, messages and the URL."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import panel as pn
import panel_material_ui as mui
from panel.util import edit_readonly

from hmmscope.api.files import parse_models
from hmmscope.plugins import module_named, module_names
from hmmscope_explorer import lesson_text, pages
from hmmscope_explorer.markup import action, html
from hmmscope_explorer.shell import links
from hmmscope_explorer.shell.catalog import Catalog
from hmmscope_explorer.shell.store import Store
from hmmscope_explorer.shell.store_links import LINKED, store_settings
from hmmscope_explorer.shell.views import Page, View, set_objects
from hmmscope_explorer.widgets.address import Address
from hmmscope_explorer.widgets.controls import set_options, upload_several
from hmmscope_explorer.widgets.layout import stack
from hmmscope_explorer.widgets.menu import Menu
from hmmscope_explorer.widgets.prose import Prose

_FOOT_DELAY = 0.25
# A tooltip that takes the pointer, or stays while its button has the focus, covers the controls beside it.
_TOOLTIPS = {
    "MuiTooltip": {"defaultProps": {"disableInteractive": True, "disableFocusListener": True, "enterDelay": 500}}
}
_THEME = {
    mode: {
        "palette": {"primary": {"main": colour}},
        "typography": {"button": {"textTransform": "none"}},
        "components": _TOOLTIPS,
    }
    for mode, colour in (("light", "#1f4e79"), ("dark", "#8ab8e6"))
}
_HEADER_THEME = {
    "palette": {
        "mode": "dark",
        "primary": {"main": "#ffffff", "contrastText": "#1f4e79"},
        "background": {"paper": "#1f4e79"},
        "text": {"primary": "#ffffff", "secondary": "#d5e2ef"},
    }
}
_FRAME = {
    "& .MuiAppBar-root": {
        "backgroundColor": "#1f4e79",
        "backgroundImage": "none",
        "boxShadow": "none",
        "color": "#fff",
    },
    "& .MuiToolbar-root": {"minHeight": "48px"},
    "& .title": {"fontSize": "1.3rem", "color": "#fff"},
    "& .MuiAppBar-root .MuiIconButton-root": {"color": "#fff"},
}


@cache
def page_classes() -> dict[str, type[Page]]:
    found = {name: module_named(pages, name, "page").PAGE for name in module_names(pages)}
    return dict(sorted(found.items(), key=lambda item: item[1].order))


class Explorer:
    """One visitor's app. A page is built when it is first opened."""

    def __init__(self, store: Store, has_address: bool = False, is_painted: bool = True) -> None:
        # Otherwise one figure that fills its card makes every box around it fill the window. Panel keeps this setting
        # for each visitor, so it cannot be made once on import.
        pn.config.respect_explicit_sizing = True
        self.store, self._is_painted = store, is_painted
        self._address = Address(store.follow) if has_address else None
        self.pages: dict[str, Page] = {}
        self._current: Page | None = None
        self._is_updating = self._is_outdated = False
        self._foot_timer: object = None
        self._body = stack()
        self._message = Prose(
            on_action=lambda _: store.tell(""), styles={"position": "sticky", "top": "0", "z-index": "20"}
        )
        self._lesson = Prose(on_action=store.move_in_lesson)
        self._notice = Prose(on_action=store.choose_model)
        self._tabs = mui.TabMenu(
            items=[{"label": name.capitalize()} for name in page_classes()],
            margin=(0, 0, 0, 16),
            theme_config=_HEADER_THEME,
            sx={"& .MuiTab-root": {"minWidth": 0, "px": 1.6, "fontSize": "1rem"}},
        )
        self._models = Menu(label="Model", width=250, margin=(10, 8, 0, 0), styles={"color": "#fff"})
        own = upload_several(
            store,
            "Open model",
            lambda files: store.use_model(parse_models(files)),
            "A model file, or transition and emission tables as CSV, TSV or Excel",
            margin=(8, 4, 0, 0),
            theme_config=_HEADER_THEME,
        )
        self.layout = mui.Page(
            title="hmmscope",
            header=[
                self._tabs,
                pn.Spacer(sizing_mode="stretch_width"),
                self._models,
                own,
                store.saver,
                *[self._address] * has_address,
            ],
            main=[stack(self._message, self._lesson, self._body, styles={"padding": "8px 12px", "gap": "0"})],
            theme_config=_THEME,
            sx=_FRAME,
            site_url="",
            dark_theme=store.dark,
            busy_indicator=None,
        )
        with edit_readonly(self.layout):
            # Cuts its tie to the whole server's state, by which one visitor's click redraws every visitor's frame.
            self.layout.busy = False
        self._update()
        self._tabs.param.watch(lambda event: store.param.update(page=list(page_classes())[event.new]), "active")
        self._models.param.watch(self._choose_model, "value")
        self.layout.param.watch(lambda event: store.param.update(dark=event.new), "dark_theme")
        store.param.watch(self._update, [name for name in store.param if name != "name"])

    def finish_painting(self) -> None:
        """Add what lies below the first screen, which waits so as not to delay it."""
        self._is_painted = True
        if self._current is not None:
            self._current.refresh_foot()
        self._show_link()
        known = {"theme", *LINKED, *(name for view in self._views() for name in view.linked)}
        for name in sorted(self.store.query.keys() - known)[:3]:
            self.store.stale(name[:40])

    def _choose_model(self, event: Any) -> None:
        if not self._is_updating and event.new != self.store.model_title:
            self.store.choose_model(event.new)

    def _update(self, *_: Any) -> None:
        self._is_outdated = True
        if self._is_updating:
            return
        self._is_updating = True
        try:
            with pn.io.hold():
                while self._is_outdated:
                    self._is_outdated = False
                    self._show_page()
                self._show_frame()
        finally:
            self._is_updating = False

    def _show_page(self) -> None:
        store = self.store
        if store.page not in page_classes():
            store.stale(f"page={store.page[:40]}")
            store.page = "model"
        kind = page_classes()[store.page]
        reason = kind.why_not(store.model)
        if not reason and store.page not in self.pages:
            self.pages[store.page] = kind(store)
            self.pages[store.page].on_settings = self._show_link
        page = None if reason else self.pages[store.page]
        if self._current is not None and self._current is not page:
            self._current.hide()
        self._current = page
        if page is None:
            offer = action(kind.suggested_model, f"Open {kind.suggested_model} here", "button")
            self._notice.content = html(
                '<div class="notice"><h2>Nothing to show for {}</h2><p>{}</p>{}</div>', store.model.name, reason, offer
            )
        else:
            page.refresh()
            if self._is_painted and store.jobs.has_page:
                self._refresh_foot_soon(page)
            elif self._is_painted:
                page.refresh_foot()
        set_objects(self._body, [self._notice if page is None else page.layout])

    def _refresh_foot_soon(self, page: Page) -> None:
        """What is out of sight waits until the visitor pauses, so that it never delays what is in view."""

        def refresh() -> None:
            if self._foot_timer is refresh and self._current is page:
                page.refresh_foot()
                self._show_link()

        self._foot_timer = refresh
        self.store.jobs.later(_FOOT_DELAY, refresh)

    def _show_frame(self) -> None:
        store = self.store
        options = store.catalog.menu | {title: title for title in store.own_models}
        set_options(self._models, options, store.model_title)
        self._tabs.active = list(page_classes()).index(store.page)
        severity, text = store.message
        self._message.content = text and html(
            '<div class="message {}" role="alert"><span>{}</span>{}</div>', severity, text, action("close", "Close")
        )
        self._lesson.content = (
            lesson_text.describe_step(store.catalog.lessons[store.lesson], store.part) if store.lesson else ""
        )
        self._body.styles = self._body.styles | {"--lesson-height": "112px" if store.lesson else "0px"}
        self._show_link()

    def link(self) -> str:
        """The query that restores this view."""
        query = store_settings(self.store)
        for view in self._views():
            query |= view.settings()
        return links.as_search(query)

    def _views(self) -> list[View]:
        return self._current.views_on_show() if self._current else []

    def _show_link(self) -> None:
        if self._address is not None and self._is_painted:
            self._address.search = self.link()


def explorer_for_visitor(catalog: Catalog) -> Any:
    arguments: Mapping[str, list[bytes]] = pn.state.session_args or {}
    query = {name: values[-1].decode(errors="replace") for name, values in arguments.items()}
    store = Store(catalog, pn.state.curdoc, query)
    store.dark = query.get("theme") == "dark"
    explorer = Explorer(store, has_address=True, is_painted=False)
    store.jobs.on_page(explorer.finish_painting)
    pn.state.onload(store.jobs.page_loaded)
    return explorer.layout
