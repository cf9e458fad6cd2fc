"""A problem to do by hand, checked on the page."""

from typing import Any

import param

import hmmscope as hs
from hmmscope.errors import InputError
from hmmscope_explorer.figures.graph.screen import StateGraph
from hmmscope_explorer.figures.model_text import describe_parameters
from hmmscope_explorer.figures.trellis.arithmetic import MEANINGS, cell_name, number, one_line
from hmmscope_explorer.pages.learn.tool import Tool
from hmmscope_explorer.shell.workspace import EDITED_MODEL
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, toolbar
from hmmscope_explorer.widgets.markup import action, html, joined
from hmmscope_explorer.widgets.prose import Prose

_TITLES = dict(zip(("Likelihood", "Best path", "Posterior"), hs.teaching.KINDS, strict=True))
_WRONG = "✗ Not yet. Check each cell, or compare with the worked solution."
_METHODS = {
    "forward": "Fill the forward table from left to right. "
    "For each cell, add up (previous cell × transition) over the states, then multiply by the emission. "
    "The answer is the sum of the last column.",
    "viterbi": "Fill the Viterbi table from left to right. "
    "For each cell, keep the largest (previous cell × transition), note where it came from, "
    "and multiply by the emission. "
    "Then trace back from the best last cell.",
    "posterior": "Fill the forward table and the backward table. "
    "Multiply that state's two cells at position 2, and divide by the probability of the whole sequence.",
}


def describe_problem(problem: hs.Exercise) -> str:
    return html('<div class="large">{}<p><b>{}</b></p></div>', describe_parameters(problem.model), problem.question)


def describe_solution(problem: hs.Exercise) -> str:
    trellis, last = problem.trellis, len(problem.trellis) - 1
    tables = {problem.kind: range(last + 1)}
    if problem.kind == "posterior":
        tables = {"forward": range(last + 1), "backward": range(last, 0, -1)}
    parts = []
    for algorithm, positions in tables.items():
        lines = (one_line(trellis, algorithm, at, node) for at in positions for node in range(len(trellis.nodes)))
        heading = html("<h3>{}</h3><p>Each cell is {}.</p>", algorithm.capitalize(), MEANINGS[algorithm])
        parts.append(html("{}<p>{}</p>", heading, joined(lines, "<br>")))
    ending_cells = trellis.tables["forward"][last][trellis.ends == 0]
    total = f"{' + '.join(map(number, ending_cells))} = {number(trellis.log_likelihood)}"
    if problem.kind == "viterbi":
        ending = html(
            "{} is the best last cell. Following the pointers back gives <b>{}</b>.",
            cell_name(trellis, "viterbi", last, trellis.path[-1]),
            problem.answer,
        )
    elif problem.kind == "forward":
        ending = html("P({}) = <b>{}</b>", problem.sequence, total)
    else:
        values = (number(trellis.tables[name][1, 0]) for name in ("forward", "backward"))
        ending = html(
            "P({}) = {}<br>{} = {} × {} ÷ {} = <b>{:.4g}</b>",
            problem.sequence,
            total,
            cell_name(trellis, "posterior", 1, 0),
            *values,
            number(trellis.log_likelihood),
            problem.answer,
        )
    return joined([*parts, html("<h3>Answer</h3><p>{}</p>", ending)])


class ExerciseTool(Tool):
    title = "Exercises"
    linked = ("kind", "on", "solution")

    kind = param.Selector(objects=list(hs.teaching.KINDS))
    on = param.Selector(objects=["random", "current"], doc="The model that the question is about.")
    solution = param.Boolean(True, doc="Whether the page offers one. A lecturer may hand out the link without.")
    reply = param.String("")
    is_solved = param.Boolean(
        False, doc="Whether the solution is on show. It is kept out of links, which are handed out."
    )

    def build(self) -> Any:
        store = self.store
        self.question, self.verdict, self.working = Prose(), Prose(), Prose(on_action=self._act, scrolls=True)
        self._models = controls.select("About", self.param.on, width=190)
        bar = toolbar(
            controls.select("Question", self.param.kind, _TITLES, width=140),
            self._models,
            controls.number("Seed", store.param.seed, width=80),
            controls.button(store, "Another one", lambda: store.param.update(seed=(store.seed + 1) % 10**9)),
        )
        self.graph = StateGraph(self.store, is_annotated=False)
        self._reply = controls.text("Your answer", self.param.reply)
        answer = toolbar(self._reply, controls.button(store, "Check", self._check, variant="contained"))
        self._has_handed_out = False
        self._card = Card("Exercise", "", bar, self.question, answer, self.verdict, self.graph.figure)
        self.problem = hs.exercise()
        self.follow(self._set, "kind", "seed", "on", "model")
        self.follow(self._check, "reply")
        self.follow(self._show_solution, "kind", "seed", "on", "model", "is_solved", "solution")
        self.follow(self.graph.catch_up, "places")
        self.follow_theme(self.graph.figure)
        return beside(self._card, Card("Working", "", self.working), height=screen_height(52, least=470))

    def _set(self) -> None:
        model = self.store.model
        options = {"a random model": "random"} | (
            {model.name[:30]: "current"} if hs.teaching.suits_exercises(model) else {}
        )
        self.on = self.on if self.on in options.values() else "random"
        controls.set_options(self._models, options, self.on)
        self.problem = hs.exercise(self.store.seed, self.kind, model if self.on == "current" else None)
        self.param.update(reply="", is_solved=False)
        self._reply.placeholder = " ".join(self.problem.model.states[:2]) + " …" if self.kind == "viterbi" else "0.123"
        digits = " Three significant digits are enough." if self.kind != "viterbi" else ""
        self._card.describe(hint="Everyone with this link gets the same problem." + digits)
        self.graph.show(self.problem.model)
        self.graph.shown.start = 0
        self.question.content = describe_problem(self.problem)

    def _check(self) -> None:
        try:
            verdict = self.reply.strip() and ("✓ Right." if self.problem.is_right(self.reply) else _WRONG)
        except InputError as error:
            verdict = str(error)
        self.verdict.content = html('<p class="large" role="status"><b>{}</b>&nbsp;</p>', verdict)

    def _act(self, name: str) -> None:
        if name == "solve":
            self.is_solved = self.solution and not self.is_solved
        elif name == "hand out":
            self._has_handed_out = True
            self.param.update(solution=False, is_solved=False)
        elif name == "put back":
            self.solution = self._has_handed_out
        else:
            if self.problem.model is not self.store.model:
                self.store.use_model(self.problem.model, kind=EDITED_MODEL)
            self.store.follow({"page": "learn", "sequence": self.problem.sequence, "algorithm": self.kind})

    def _show_solution(self) -> None:
        problem = self.problem
        buttons = [
            action("solve", "Hide the solution" if self.is_solved else "Show the worked solution", "button"),
            action("hand out", "Take it out of this link", "button"),
        ] * self.solution
        if self._has_handed_out and not self.solution:
            buttons += [
                html("<span>This link now offers no solution.</span>"),
                action("put back", "Put it back", "button"),
            ]
        buttons += [action("print", "Print", "button")]
        buttons += [action("trellis", "Open in the trellis", "button")] if self.is_solved else []
        body = describe_solution(problem) if self.is_solved else html("<h3>Method</h3><p>{}</p>", _METHODS[self.kind])
        self.working.content = html(
            '<div class="buttons left">{}</div><div class="printable large">'
            '<div class="on-paper"><h2>Exercise {}</h2>{}</div>{}</div>',
            joined(buttons),
            problem.seed,
            describe_problem(problem),
            body,
        )
