"""Watch a model learn, a pass at a time."""

import math
from collections.abc import Iterator
from itertools import count
from typing import Any

import panel as pn
import param

import hmmscope as hs
from hmmscope_explorer.figures.graph import StateGraph
from hmmscope_explorer.figures.learning import LearningCurves, Point
from hmmscope_explorer.figures.model_tables import EmissionHeatmap
from hmmscope_explorer.markup import html, term
from hmmscope_explorer.score_text import worded
from hmmscope_explorer.shell.views import Page
from hmmscope_explorer.widgets import controls
from hmmscope_explorer.widgets.layout import Card, beside, screen_height, stack, toolbar
from hmmscope_explorer.widgets.prose import Prose
from hmmscope_explorer.widgets.training_form import TrainingForm

_MOST_CYCLES = 5e9  # For one pass: a few seconds.
_WORK_SECONDS, _REST_SECONDS = 0.05, 0.2  # For each frame. Small models would otherwise finish unseen.
_Q3 = "The percentage of labels predicted right, in sequences that training never sees."

Frame = tuple[hs.Snapshot, tuple[Point, ...]]


def _frames(snapshots: Iterator[hs.Snapshot]) -> Iterator[Frame]:
    """Each snapshot with all the scores so far, since a fast run does not draw every pass."""
    points: tuple[Point, ...] = ()
    for passes, snapshot in enumerate(snapshots):
        points += () if snapshot.ending else (Point.of(passes, snapshot),)
        yield snapshot, points


class TrainPage(Page):
    order = 60
    linked = ("data", "states", "labels", "architecture", "restarts", "passes", "discriminative", "more")

    data = param.Selector(objects=["samples", "sequences", "file"])
    uploads = param.Integer(0)
    states = param.String("", doc="As in H=4,E=3,C=4. Where it does not suit the data, a small size is suggested.")
    labels = param.Boolean(True)
    architecture = param.Selector(objects=list(hs.architectures()))
    restarts = param.Integer(1, bounds=(1, 20))
    passes = param.Integer(40, bounds=(1, 1000))
    discriminative = param.Integer(0, bounds=(0, 100))
    more = param.Boolean(False)

    @classmethod
    def why_not(cls, model: hs.HMM) -> str | None:
        if model.reads_numbers:
            return "This page trains on sequences and structures. For plain numbers, run hmmscope train --from MODEL."
        return None

    def build(self) -> Any:
        store = self.store
        self.snapshot: hs.Snapshot | None = None
        self.points: tuple[Point, ...] = ()
        self._laid_out_at = 0
        self._has_own_run = False
        self._kept: hs.HMM | None = None
        self._loaded = self._choice()
        self.form, self.curves = TrainingForm(self, store), LearningCurves()
        self.graph, self.emissions = StateGraph(self.store), EmissionHeatmap()
        self._picked = self._name = self._recipe = ""
        for figure in (self.graph, self.emissions):
            figure.on_pick(self._pick)
        self.status = Prose(styles={"flex": "1 1 300px", "align-self": "center", "padding-top": "6px"})
        self.buttons = {
            "start": controls.button(store, "Train", self.start, variant="contained"),
            "pause": controls.button(store, "Pause", self.pause_or_resume, width=76),
            "step": controls.button(store, "Step", self.step),
            "cancel": controls.button(store, "Cancel", self.cancel_job),
            "keep": controls.button(store, "Keep as current model", self.keep),
            "download": controls.download(
                store, "Download model", "trained.json", lambda: [hs.model_text(self.result())]
            ),
        }
        likelihood = Card("Likelihood", "A growing gap is overfitting.", self.curves.likelihood, table=self._scores)
        self._accuracy = Card(
            "Held-out accuracy",
            "A dotted line starts a new stage: a restart, or the finish.",
            self.curves.accuracy,
            table=self._scores,
        )
        for card in (likelihood, self._accuracy):
            card.styles |= {"flex": "1 1 0"}
        graph = Card(
            "State graph",
            "Steps start equally likely; training keeps the useful ones. Blue: next states, in effect (Neq).",
            self.graph.figure,
        )
        self._emission_card = Card("Emissions", "", self.emissions.figure)
        self.follow(self._load, "data", "uploads", "model", "records", "seed")
        self.follow(self.form.show_size, "data", "uploads", "model", "records", "states", "labels")
        self.follow(self.form.show_options, "architecture")
        self.follow(lambda: self.form.more.param.update(visible=self.more), "more")
        self.follow(self._demonstrate, "model")
        self.follow(self.graph.catch_up, "places")
        self.follow_theme(self.graph.figure)
        figures = beside(
            stack(likelihood, self._accuracy),
            graph,
            self._emission_card,
            shares=(1, 1.35, 1.1),
            height=screen_height(96, least=500),
        )
        return stack(
            self.form.main, self.form.more, toolbar(*self.buttons.values(), self.status), figures, styles={"gap": "6px"}
        )

    def _load(self) -> None:
        if self.store.model is not self._kept or self._loaded != self._choice():
            self._loaded = self._choice()
            self.form.load()

    def _choice(self) -> tuple[str, int]:
        return self.data, self.uploads

    def _demonstrate(self) -> None:
        """Open on a run in progress, unless that would replace the visitor's own."""
        self._show_status()
        if self.store.jobs.has_page and not pn.state.loaded:
            # Panel loses what changes between sending the page and the browser's having drawn it.
            pn.state.onload(lambda: self.store.jobs.on_page(self._begin_example))
        else:
            self._begin_example()

    def _begin_example(self) -> None:
        if not self._has_own_run:
            with self.store.reporting():
                self._begin(paused=False)

    def _begin(self, paused: bool) -> None:
        request = self.form.request()
        frames = _frames(hs.watch_training(**request, most_cycles=_MOST_CYCLES))
        names = (f"trained-{number}" for number in count(1))
        self._name = next(name for name in names if all(own.name != name for own in self.store.own_models.values()))
        settings = (f"{key}={value}" for key, value in request.items() if key != "records" and value is not None)
        self._recipe = f"The Train page, on {self.form.source}: {', '.join(settings)}. One fold was held out."
        job = self.start_job(frames, self._show_frame, paused=True, pace=_WORK_SECONDS, rest=_REST_SECONDS)
        job.param.watch(self._status_changed, "status")
        self._laid_out_at = -1
        job.step() if paused else job.resume()
        self._show_status()

    def start(self, paused: bool = False) -> None:
        self.store.tell("")
        self._has_own_run = True
        self._begin(paused)

    def pause_or_resume(self) -> None:
        if self.job:
            self.job.pause() if self.job.status == "running" else self.job.resume()

    def step(self) -> None:
        """Take one pass, or begin a paused run if there is none."""
        if self.job is None or self.job.is_over:
            self.start(paused=True)
        elif self.job.status == "running":
            self.job.pause()
        else:
            self.job.step()

    def result(self) -> hs.HMM:
        if self.snapshot is None:
            raise hs.InputError("Train a model first.")
        model = self.snapshot.finished()
        return model.with_(name=self._name, card=model.card.updated(recipe=self._recipe))

    def keep(self) -> None:
        self._has_own_run, self._kept = True, self.result()
        self.store.use_model(self._kept)
        self.store.tell(
            f"{self._name} is now the current model, on every page. Download it to keep it after you leave."
        )

    def _scores(self) -> Any:
        import pandas as pd

        return pd.DataFrame(
            self.points, columns=["pass", "stage", "training log-likelihood", "held-out log-likelihood", "held-out Q3"]
        )

    def _pick(self, state: str) -> None:
        self._picked = state
        self._show_model(keep_places=True)

    def _status_changed(self, _: Any) -> None:
        self._show_status()
        if self.job and self.job.status in ("paused", "cancelled") and self._laid_out_at != len(self.points):
            self._show_model(keep_places=False)

    def _show_frame(self, frame: Frame) -> None:
        self.snapshot, self.points = frame
        self.curves.show(self.points)
        self._accuracy.describe(worded("Held-out Q3", self.snapshot.model))
        self._accuracy.visible = not math.isnan(self.snapshot.held_out_q3)
        # Nodes that moved at every pass could not be followed, so the graph is laid out ever more rarely.
        self._show_model(keep_places=len(self.points) < 3 * self._laid_out_at and not self.snapshot.ending)
        self._show_status()

    def _show_model(self, keep_places: bool) -> None:
        if self.snapshot is None:
            return
        model = self.snapshot.model
        if not keep_places:
            self._laid_out_at, model = len(self.points), model.with_()  # The graph redraws only for another model.
        selected = model.states.index(self._picked) if self._picked in model.states else None
        self.graph.show(model, selected, keep_places=keep_places)
        self.emissions.show_model(model)
        self.emissions.select(selected)
        self._emission_card.describe(hint=self.emissions.hint)

    def _show_status(self) -> None:
        job, snapshot = self.job, self.snapshot
        is_going = self.is_busy
        self.buttons["pause"].param.update(
            disabled=not is_going, label="Resume" if job and job.status == "paused" else "Pause"
        )
        self.buttons["cancel"].disabled = not is_going
        self.buttons["keep"].disabled = self.buttons["download"].disabled = snapshot is None
        if job is None or snapshot is None or (is_going and self._laid_out_at < 0):
            self.status.content = "Starting…" if is_going else "Choose the data and the states, then press Train."
            return
        endings = {"converged": "Converged", "step limit": "Stopped at the limit of passes"}
        state = endings.get(snapshot.ending) or {"running": snapshot.stage, "failed": "Stopped"}.get(
            job.status, job.status.capitalize()
        )
        q3 = (
            ""
            if math.isnan(snapshot.held_out_q3)
            else html(" {} {:.1f}%.", term(worded("Held-out Q3", snapshot.model), _Q3), snapshot.held_out_q3)
        )
        sizes = f"Trained on {snapshot.training_size:,} sequences; {snapshot.held_out_size:,} held out."
        self.status.content = html("<b>{}</b>, pass {}.{} {}", state, self.points[-1].passes, q3, sizes)


PAGE = TrainPage
