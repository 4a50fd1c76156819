"""Refuse a home that a later release has written, before anything in it is opened for writing."""

from pathlib import Path

from cortex_engine import config, tables
from cortex_engine.errors import TooNew, Unreadable
from cortex_engine.notes.version import check_version

_SQLITE, _USER_VERSION = b"SQLite format 3\0", slice(60, 64)


def check(home: Path) -> None:
    try:
        check_version(config.load(home).brain)
    except TooNew:
        raise
    except Unreadable:
        pass  # it is reported where it is needed, and can be mended while the engine runs
    if (path := home / "state.db").is_file():
        # From the header: even to read, SQLite would make files beside it.
        with path.open("rb") as file:
            header = file.read(100)
        if header.startswith(_SQLITE) and int.from_bytes(header[_USER_VERSION]) > len(
            tables.MIGRATIONS
        ):
            raise TooNew(path)
