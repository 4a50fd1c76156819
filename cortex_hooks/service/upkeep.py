"""Work that nobody waits for: the dream, and what a model endpoint is asked to write."""

import threading
import time
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from cortex_engine.capture import distil
from cortex_engine.capture.conversation import MAIN, Conversation
from cortex_engine.capture.register import Register
from cortex_engine.engine import Engine
from cortex_engine.errors import CortexError, Unreadable
from cortex_engine.health import Problem
from cortex_engine.memory import dream
from cortex_hooks import reports
from cortex_hooks.claude import transcripts
from cortex_hooks.claude.activity import Activity
from cortex_hooks.claude.capture import Capture, attempt

_IDLE_SECONDS = 600  # before a dream, and before a conversation that is still open is distilled
_ROUND_SECONDS, _RETRY_SECONDS = 60, 600
_DISTILLED_DAYS = 3  # older conversations, such as imported ones, are not sent


class Upkeep:
    def __init__(self, engine: Engine, activity: Activity, capture: Capture) -> None:
        self._engine, self._activity, self._capture = engine, activity, capture
        self._worker, self._distilling = ThreadPoolExecutor(1), threading.Lock()
        self._round: Future[None] | None = None
        self._looked_at = self._retry_at = -float(_RETRY_SECONDS)

    @property
    def is_busy(self) -> bool:
        return bool(self._round and not self._round.done())

    def wait(self, seconds: float) -> None:
        if self._round:
            futures.wait([self._round], seconds)

    def tick(self) -> None:
        """Start a round after each request, when the engine falls idle, and once a minute."""
        now, last = time.monotonic(), self._looked_at
        idle_from = self._activity.worked_at + self._idle_seconds()
        if not self.is_busy and (
            last < self._activity.worked_at or last < idle_from < now or now - last > _ROUND_SECONDS
        ):
            self._looked_at = now
            self._round = self._worker.submit(self._go_round)

    def distil(self) -> dict[str, int]:
        """Spend what the cap allows. Returns how many notes were made, and given cues."""
        engine, made = self._engine, {"notes": 0, "cues": 0}
        with self._distilling:
            try:
                if engine.config.get("distil.url"):
                    self._distil_conversations(made)
                    for _ in distil.write_cues(engine):
                        made["cues"] += 1
            except distil.Spent:
                pass  # tomorrow goes on from here
            except CortexError as error:
                self._retry_at = time.monotonic() + _RETRY_SECONDS
                remedy = "Check the `distil` settings; `cortex dream` tries again at once."
                engine.health.report("distil", Problem("distilling failed", str(error), remedy))
                return made
            engine.health.clear("distil")
        return made

    def _go_round(self) -> None:
        self._capture.resume()
        if time.monotonic() > self._retry_at:
            attempt(self.distil)
        if trouble := attempt(self._dream):
            remedy = "Run `cortex dream` to try again."
            self._engine.health.report("dream", Problem("the dream failed", trouble, remedy))

    def _dream(self) -> None:
        engine = self._engine
        if "config" in engine.health.problems() or not engine.config.get("dream.auto"):
            return
        for project in sorted(
            engine.projects.names() & engine.index.sizes().keys() - engine.config.off
        ):
            is_idle = time.monotonic() - self._activity.worked_at >= self._idle_seconds()
            if is_idle and not engine.keeper.is_busy and dream.is_due(engine, project):
                if line := reports.dream_news(dream.dream(engine, project)):
                    engine.state.tell_later(project, line)
                engine.health.clear("dream")

    def _distil_conversations(self, made: dict[str, int]) -> None:
        engine, register = self._engine, Register(self._engine.state)
        for listing in register.undistilled(time.time() - _DISTILLED_DAYS * 86400):
            conversation = Conversation.from_json(listing.record)
            is_over = not listing.is_running or time.time() - listing.at > _IDLE_SECONDS
            if not is_over or listing.project in engine.config.off:
                continue
            offsets = {MAIN: listing.distilled}
            moments = list(
                transcripts.Reader(offsets, after=listing.news.get("off_until", 0)).moments(
                    Path(listing.transcript)
                )
            )
            if conversation.is_attended:
                writer = self._capture.session_of(listing).writer(by_user=False, hears=False)
                for outcome in distil.notes_from(writer, listing.id, moments):
                    engine.state.tell_later(listing.project, reports.announcement(outcome))
                    made["notes"] += 1
            register.update(listing.id, distilled=max(offsets[MAIN], conversation.offsets[MAIN]))

    def _idle_seconds(self) -> float:
        """Before the engine leaves for idleness, too."""
        try:
            return min(_IDLE_SECONDS, self._engine.config.number("engine.idle_seconds") / 2)
        except Unreadable:
            return _IDLE_SECONDS
