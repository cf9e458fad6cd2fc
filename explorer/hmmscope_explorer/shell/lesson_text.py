"""The strip that carries a lesson's current step, above whichever page it uses."""

from markupsafe import Markup

from hmmscope_explorer.shell.lessons import Lesson
from hmmscope_explorer.widgets.markup import action, html, joined


def describe_step(lesson: Lesson, part: int) -> Markup:
    step = lesson.steps[part - 1]
    buttons = [action("next", "Next step", "button")] if part < len(lesson.steps) else []
    buttons += [action("previous", "Previous step", "button")] if part > 1 else []
    return html(
        '<div class="lesson"><div><span class="muted">{}, {} of {}</span><h2>{}</h2></div><div>{}</div>'
        '<div class="buttons">{}</div></div>',
        lesson.title,
        part,
        len(lesson.steps),
        step.title,
        step.text,
        joined([*buttons, action("leave", "Leave the lesson", "link")]),
    )
