"""One user's memory, assembled: settings, state, index, model, and what each project sees of it."""

import contextlib
import itertools
import threading
from dataclasses import dataclass
from pathlib import Path

from cortex_engine import config, database, files
from cortex_engine.errors import CortexError, Unreadable
from cortex_engine.health import Health, Problem
from cortex_engine.index.keeper import Keeper
from cortex_engine.index.model import ModelSlot
from cortex_engine.index.store import Entry, Index
from cortex_engine.notes.brain import Brain
from cortex_engine.notes.folders import BRAIN, Folder
from cortex_engine.projects import GLOBAL, Project, Projects
from cortex_engine.recall import candidates, gate
from cortex_engine.recall.query import Query
from cortex_engine.state import State
from cortex_engine.text import count


@dataclass(frozen=True)
class View:
    """The memory as seen from one folder."""

    project: Project
    scopes: tuple[str, ...]
    switched_off_by: str  # the project, this one or one around it, in which Cortex is off


class Engine:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.health = Health()
        self.state = State(home, self.health)
        self.projects = Projects(self.state)
        self.index = Index(home / "index.db")
        self.model = ModelSlot(home, self.index, self.health)
        self.keeper = Keeper(home, self.index, self.model, self.health)
        self.write_lock = threading.RLock()
        self._config: tuple[str, config.Config] | None = None

    @property
    def config(self) -> config.Config:
        """The settings as they are on disk now. Without them, nothing is guessed: this raises."""
        stamp = files.stamp(config.path_of(self.home))
        if self._config is None or self._config[0] != stamp:
            try:
                loaded = config.load(self.home)
            except Unreadable as error:
                problem = Problem("config.toml is broken", str(error), "Correct the file.")
                self.health.report("config", problem)
                raise
            self.health.clear("config")
            with contextlib.suppress(OSError):  # reported as a folder that is away
                loaded.brain.mkdir(0o700, exist_ok=True)
            self._config = stamp, loaded
        return self._config[1]

    @property
    def brain(self) -> Brain:
        return Brain(self.config.brain)

    def folders(self) -> list[Folder]:
        sources = [Folder(s.name, str(s.path), s.include, s.exclude) for s in self.config.sources]
        attached = [
            Folder(name, path, exclude=("/MEMORY.md",), may_vanish=True)
            for name, path in self.state.db.execute("SELECT name, path FROM attachments")
        ]
        return [self.brain.folder, *sources, *attached]

    def folder_of(self, entry: Entry) -> Folder:
        return next(folder for folder in self.folders() if folder.name == entry.folder)

    def path_of(self, entry: Entry) -> Path:
        return Path(self.folder_of(entry).root, entry.relative)

    def project_at(self, folder: Path, *, refresh: bool = False) -> Project:
        return self.projects.at(folder, [s.name for s in self.config.sources], refresh=refresh)

    def switched_off_by(self, project: Project) -> str:
        off = self.config.off
        around = [project, *self.projects.above(project.root)] if off else []
        return next((other.name for other in around if other.name in off), "")

    def view(self, project: Project, seconds: float) -> View:
        """What the project sees, after up to `seconds` of catching up with the disk."""
        sources = [s.name for s in self.config.sources if s.project in ("", project.name)]
        scopes = (project.name, GLOBAL, *sources, *self._attachments(project))
        self.keeper.first_look([f for f in self.folders() if f.name in (BRAIN, *scopes)], seconds)
        return View(project, scopes, self.switched_off_by(project))

    def attach(self, project: Project, path: Path | None) -> None:
        """Give the project a read-only folder that another program keeps; None takes them away."""
        attached = self._attachments(project)
        if path is None and attached:
            self.state.db.execute("DELETE FROM attachments WHERE project = ?", [project.id])
        elif path and str(path) not in attached.values():
            names = (f"{project.name}.auto{n if n > 1 else ''}" for n in itertools.count(1))
            row = [next(name for name in names if name not in attached), project.id, str(path)]
            self.state.db.execute("INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)", row)

    def _attachments(self, project: Project) -> dict[str, str]:
        sql = "SELECT name, path FROM attachments WHERE project = ?"
        return dict(self.state.db.execute(sql, [project.id]))

    def rank(
        self, scopes: tuple[str, ...], query: Query, patience: float, breadth: int = 24
    ) -> list[gate.Match]:
        """Every route ranks through here. `patience` is how long to wait for a loading model."""
        self.load_model()
        space = self.model.wait(patience)
        self.keeper.embed_few()
        found = candidates.gather(self.index, space, scopes, query, breadth)
        return gate.rank(found, self.model.name)

    def load_model(self) -> None:
        self.model.want(str(self.config.get("model.name")))

    def problems(self) -> list[Problem]:
        found = list(self.health.problems().values())
        if faulty := [identity for folder, identity, _ in self.index.warnings() if folder == BRAIN]:
            summary = f"{count(len(faulty), 'note')} to mend"
            found.append(
                Problem(summary, ", ".join(faulty[:5]), "Run `cortex doctor` for each fault.")
            )
        return found

    def tend(self, stop: threading.Event) -> None:
        """Keep the index and the model in step with the disk until told to stop."""

        def layout() -> list[Folder]:
            self.load_model()
            self.state.daily_upkeep()
            return self.folders()

        while not stop.is_set():
            try:
                self.keeper.watch(layout, stop)
            except (CortexError, OSError, RuntimeError, database.DatabaseError) as error:
                if database.is_damage(error):
                    raise
                if "config" not in self.health.problems():
                    remedy = "Run `cortex sync` after editing notes by hand."
                    self.health.report("watch", Problem("edits go unseen", str(error), remedy))
                stop.wait(1)
