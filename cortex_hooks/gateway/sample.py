"""A throwaway brain for `cortex serve --demo`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from cortex_hooks.client import Client


@contextlib.contextmanager
def brain(home: Path) -> Iterator[Client]:
    """The user's home lends its model, and nothing else."""
    raise NotImplementedError
