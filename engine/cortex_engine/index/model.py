"""The engine's embedding model. It loads in the background; until then recall uses keywords."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from cortex_engine import files
from cortex_engine.health import Health, Problem
from cortex_engine.index import schema
from cortex_engine.index.embedders.catalog import MODELS
from cortex_engine.index.store import Index

if TYPE_CHECKING:
    from cortex_engine.index.vectors import Space


class ModelSlot:
    def __init__(self, home: Path, index: Index, health: Health) -> None:
        self._home, self._index, self._health = home, index, health
        self._tried: tuple[str, str] | None = None
        self._lock = threading.Lock()
        self._settled = threading.Event()
        self.name = ""
        self.space: Space | None = None

    def want(self, name: str) -> None:
        """Start loading the model, unless that was tried with its files as they are now."""
        attempt = (name, files.stamp(MODELS[name].folder(self._home)) if name in MODELS else "")
        with self._lock:
            if attempt != self._tried:
                self._tried, self.name, self.space = attempt, name, None
                self._settled = threading.Event()
                threading.Thread(target=self._load, args=(name, self._settled), daemon=True).start()

    def wait(self, seconds: float) -> "Space | None":
        """The model's space; None if there is no model, or it is still loading after this long."""
        self._settled.wait(max(seconds, 0))
        return self.space

    @property
    def is_loading(self) -> bool:
        return not self._settled.is_set()

    def _load(self, name: str, settled: threading.Event) -> None:
        try:
            self._health.clear("model")
            if name in MODELS and (problem := self._open(name)):
                self._health.report("model", problem)
        finally:
            settled.set()

    def _open(self, name: str) -> Problem | None:
        model, fetch = MODELS[name], f"Run `cortex model {name}`."
        if trouble := schema.vector_trouble():
            remedy = "Install with a Python whose sqlite3 loads extensions, such as the system's."
            return Problem("keywords only: no vector search", trouble, remedy)
        if not model.folder(self._home).exists():
            return Problem("keywords only: no model", f"{name} is not downloaded", fetch)
        try:
            from cortex_engine.index.vectors import Space

            space = Space(self._index, model.load(self._home))
        except Exception as error:  # noqa: BLE001 - onnxruntime's errors share no other base
            return Problem("keywords only: model is broken", f"{name}: {error}", fetch)
        if self.name == name:
            self.space = space
        return None
