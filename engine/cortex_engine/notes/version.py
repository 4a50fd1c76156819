"""The version of a brain's format. Every command checks it, so this imports no parser."""

from pathlib import Path

from cortex_engine import files
from cortex_engine.errors import TooNew, Unreadable

VERSION, VERSION_FILE = 1, ".cortex-version"  # a brain without the file has the first format


def check_version(brain: Path) -> None:
    if (path := brain / VERSION_FILE).exists():
        if not (version := files.read_text(path).strip()).isdecimal():
            raise Unreadable(f"{path} must hold a whole number, such as {VERSION}")
        if int(version) > VERSION:
            raise TooNew(brain)
