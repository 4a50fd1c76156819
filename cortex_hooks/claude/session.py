"""The memory from one folder, in the forms that Claude Code is given.

Hooks, MCP tools and commands all come through here, so they see and rank alike.
"""

import functools
import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cortex_engine.code.mapping import document
from cortex_engine.config import SETTINGS
from cortex_engine.engine import Engine
from cortex_engine.index.store import Entry
from cortex_engine.memory import reading
from cortex_engine.memory.authorship import Author
from cortex_engine.memory.writing import Writer
from cortex_engine.projects import GLOBAL
from cortex_engine.recall import choice, query, twins, wakeup
from cortex_engine.recall.gate import Match
from cortex_engine.text import clip, tokens
from cortex_hooks.claude import automemory, blocks
from cortex_hooks.claude.activity import Activity
from cortex_hooks.claude.caller import Caller
from cortex_hooks.code.access import Place
from cortex_hooks.code.briefing import Briefing, brief
from cortex_hooks.shell import ledger
from cortex_launcher import __version__

# Seconds kept back from a deadline for ranking by keywords and replying.
_RESERVE = 0.2
_MOST_STANDING = 100
_USUAL_WAKEUP = int(SETTINGS["wakeup.tokens"].default)
_PINNED_FOR_SUBAGENT = 400  # tokens


@dataclass(frozen=True)
class Recall:
    block: str
    given: list[Entry]
    verdicts: list[tuple[Match, str]]

    def explanation(self) -> list[dict[str, Any]]:
        return [
            {
                "id": match.entry.id,
                "title": match.entry.title,
                "verdict": verdict,
                "score": round(match.score, 3),
                "signals": {name: round(value, 3) for name, value in match.signals.items()},
            }
            for match, verdict in self.verdicts
        ]


class Session:
    def __init__(
        self, engine: Engine, activity: Activity, caller: Caller, *, starting: bool = False
    ) -> None:
        self.engine, self.activity, self.caller = engine, activity, caller
        self.config = engine.config
        started_in = Path(activity.folder_of(caller))
        self.project = engine.project_at(started_in, refresh=starting)
        self.place = Place(engine.home, caller.claude_home, started_in)
        self._automemory = automemory.folder(caller.claude_home, started_in, self.project.root)
        attach = self.config.get("automemory.attach") and not engine.switched_off_by(self.project)
        attached = engine.attach(
            self.project, caller.claude_home, self._automemory if attach else None
        )
        self.view = engine.view(self.project, attached, min(caller.seconds_left / 3, 2))

    def writer(self, *, by_user: bool) -> Writer:
        author = Author(by_user, self.activity.heard(self.project.name))
        return Writer(self.engine, self.view, author)

    def wakeup(self, budget: int = 0) -> tuple[str, list[str]]:
        """The wakeup, and the ids of the notes that it gives whole."""
        budget = budget or self.config.number("wakeup.tokens") or _USUAL_WAKEUP
        muted, shown = self.engine.state.muted(), self._shown()
        plan = wakeup.gather(self.engine.index, self.project.name, self.view.scopes, muted, shown)
        bodies = self._bodies(plan.standing[:_MOST_STANDING])
        lines = shown.splitlines()
        repeated = {
            entry
            for entry, body in bodies.items()
            if not entry.pinned and any(twins.is_said_in(body, line) for line in lines)
        }
        plan.standing[:] = [entry for entry in bodies if entry not in repeated]
        texts = [bodies[entry] for entry in plan.standing]
        return blocks.wakeup(self.project.name, plan, texts, self.briefing.lines, budget)

    @functools.cached_property
    def briefing(self) -> Briefing:
        return brief(self.place)

    def tend_code(self) -> str:
        """Start indexing the repository. Returns what the user should know of its map."""
        found, new_map = self.briefing, None
        if found.stale and self.config.get("map.refresh"):
            notes = (
                reading.notes_about(self.engine, self.project.name)
                if self.config.get("map.notes")
                else {}
            )
            new_map = {"tokens": document.budget(self.config, found.existing), "notes": notes}
        if found.tree and (new_map or self.config.get("code.index")):
            self.activity.code_jobs.index(self.place, found.tree.root, new_map)
        if found.stale and not new_map:
            return f"Cortex: {document.NAME} is stale ({found.stale}). Run `cortex code map`."
        return ""

    def recall(
        self,
        request: query.Request,
        seen: Mapping[str, float] | None = None,
        *,
        pinned: bool = False,
    ) -> Recall:
        """The notes that fit a request; with `pinned`, also the user's pinned preferences."""
        engine, muted = self.engine, self.engine.state.muted()
        standing = self._pinned_preferences(muted) if pinned else []
        verdicts = []
        if limit := self.config.number("recall.notes"):
            ranked = engine.rank(self.view.scopes, request, self.caller.seconds_left - _RESERVE)
            context = choice.Context(seen or {e.id: math.inf for e, _ in standing}, self._shown())
            verdicts = choice.choose(engine.index, ranked, context, muted, limit)
        notes = [(m.entry, m.passage.text) for m, verdict in verdicts if verdict == choice.GIVEN]
        budget = self.config.number("recall.tokens")
        budget += sum(tokens(blocks.element(*note)) for note in standing)
        block = blocks.recall(standing + notes, request.terms, budget)
        return Recall(block, [entry for entry, _ in notes], verdicts)

    def note_counts(self) -> dict[str, int]:
        sizes = self.engine.index.sizes()
        always = (self.project.name, GLOBAL)
        return {s: sizes.get(s, (0, 0))[0] for s in self.view.scopes if s in sizes or s in always}

    def status(self) -> dict[str, Any]:
        engine, counts = self.engine, self.note_counts()
        engine.load_model()
        space, wanted = (
            engine.model.wait(min(self.caller.seconds_left - _RESERVE, 10)),
            engine.model.wanted,
        )
        state = "ready" if space else "loading" if engine.model.is_loading else "keywords only"
        if space and space is not wanted:
            state = f"{engine.serving} serves meanwhile"
        return {
            "project": self.project.name,
            "enabled": not self.view.switched_off_by,
            "notes": sum(counts.values()),
            "scopes": counts,
            "brain": str(self.config.brain),
            "home": str(engine.home),
            "model": {
                "name": engine.model.spec.label,
                "state": state,
                "unembedded": wanted.backlog() if wanted else None,
            },
            "engine": {
                "version": __version__,
                "pid": os.getpid(),
                "started": self.activity.started,
            },
            "shell": ledger.totals(engine.state, self.project.name),
            "hooks": engine.state.events(),
            "problems": [vars(problem) for problem in engine.problems()],
        }

    def _shown(self) -> str:
        return automemory.shown(self._automemory) if self._automemory else ""

    def _bodies(self, entries: Sequence[Entry]) -> dict[Entry, str]:
        """The start of each note's body; its title stands in for an empty one."""
        parts: dict[int, list[str]] = {entry.number: [] for entry in entries}
        for passage in self.engine.index.openings(parts, each=15):
            parts[passage.note].append(passage.text)
        return {entry: "\n\n".join(parts[entry.number]) or entry.title for entry in entries}

    def _pinned_preferences(self, muted: Collection[str]) -> list[tuple[Entry, str]]:
        standing = wakeup.gather(self.engine.index, self.project.name, (), muted, "").standing
        wanted = [entry for entry in standing if entry.pinned and entry.kind == "preference"]
        notes, room = [], _PINNED_FOR_SUBAGENT
        for entry, body in self._bodies(wanted[:_MOST_STANDING]).items():
            text = clip(body, _PINNED_FOR_SUBAGENT // 2)
            if (room := room - tokens(blocks.element(entry, text))) < 0:
                break
            notes.append((entry, text))
        return notes
