"""Lessons: Markdown files in which each `##` heading starts a step, and a link called `view` sets up its screen."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from markdown_it import MarkdownIt
from markupsafe import Markup

import hmmscope as hs
from hmmscope.errors import InputError

_VIEW = re.compile(r"\[view\]\(\s*<?([^)\s>]*)>?\s*\)", re.IGNORECASE)
# Without raw HTML or images, a lesson can neither run code nor make the browser fetch anything.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


class Step(NamedTuple):
    title: str
    text: Markup
    view: Mapping[str, str]


class Lesson(NamedTuple):
    name: str
    title: str
    steps: tuple[Step, ...]


def read_lesson(path: Path) -> Lesson:
    """The lesson's name is the file's, less any leading number. A step without a view keeps the one before."""
    opening, *parts = re.split(r"^##[ \t]+", hs.read_text(path), flags=re.MULTILINE)
    if not parts:
        raise InputError(f"The lesson {path.name} has no steps. Start each step with a line such as '## First step'.")
    heading = re.search(r"^#[ \t]+(.+)", opening, re.MULTILINE)
    introduction = opening.replace(heading[0], "", 1) if heading else opening
    parts[0] = parts[0].replace("\n", f"\n{introduction}\n", 1)
    steps, view = [], {"page": "learn"}
    for part in parts:
        title, _, text = part.partition("\n")
        if link := _VIEW.search(text):
            view = {key: value for key, value in parse_qsl(urlsplit(link[1]).query) if key not in ("lesson", "part")}
        steps.append(Step(title.strip(), Markup(_MARKDOWN.render(_VIEW.sub("", text))), view))
    name = re.sub(r"^\d+-(?=.)", "", path.stem)
    return Lesson(name, heading[1].strip() if heading else name, tuple(steps))
