"""Sources in git, WebDAV or S3. Each is pulled into a folder, which is indexed like any other.

Only the notes that the allowlist names are fetched. The folder changes only after the whole source
has been listed, and a note is dropped only if a listing that has others lacks it.
"""

import fcntl
import json
import os
import time

from cortex_engine import children, config, files
from cortex_engine.engine import Engine
from cortex_engine.errors import CortexError, InvalidInput, Unavailable
from cortex_engine.health import Problem
from cortex_engine.notes.folders import Folder
from cortex_engine.notes.note import LARGEST_NOTE
from cortex_engine.redaction import redact
from cortex_engine.team import listings
from cortex_engine.text import clip, one_line

_MINUTES, _RETRY_MINUTES, _PATIENCE = 15, 2, 600
_OWN = ".cortex-pull"


def kind_of(url: str) -> str:
    scheme = url.partition("://")[0].lower() if "://" in url else ""
    if scheme in ("s3", "webdav", "webdavs"):
        return "s3" if scheme == "s3" else "webdav"
    return "git"


def pull_due(engine: Engine, *, only: str = "", at_once: bool = False) -> None:
    for source in engine.config.sources:
        last = engine.state.mark(f"pull {source.name}") or {"at": 0, "trouble": ""}
        minutes = int(source.origin.get("minutes", _MINUTES))
        minutes = min(minutes, _RETRY_MINUTES) if last["trouble"] else minutes
        is_due = at_once or abs(time.time() - last["at"]) >= 60 * max(minutes, 1)
        if source.origin and is_due and only in ("", source.name):
            try:
                children.ask(__spec__.name, engine.home, source.name, _PATIENCE)
                trouble = ""
            except CortexError as error:
                trouble = str(error).rstrip(".")
            engine.state.set_mark(f"pull {source.name}", {"at": time.time(), "trouble": trouble})
    if away := troubles(engine):
        detail = "; ".join(away.values())
        remedy = "Its notes are as last pulled. `cortex sync` tries again."
        engine.health.report("pull", Problem(f"{', '.join(away)} unavailable", detail, remedy))
    else:
        engine.health.clear("pull")


def troubles(engine: Engine) -> dict[str, str]:
    pulls = {s.name: engine.state.mark(f"pull {s.name}") for s in engine.config.sources if s.origin}
    return {name: last["trouble"] for name, last in pulls.items() if last and last["trouble"]}


def _pull(source: config.Source) -> None:
    own = source.path / _OWN
    if not own.is_dir() and source.path.is_dir() and os.listdir(source.path):
        raise InvalidInput(f"{source.path} has files of its own, so nothing is pulled into it")
    own.mkdir(0o700, parents=True, exist_ok=True)
    with (own / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        kind = source.origin.get("kind") or kind_of(source.origin["url"])
        found, read = listings.KINDS[kind](source.origin, own)
        folder = Folder(source.name, str(source.path), source.include, source.exclude)
        record = own / "versions.json"
        known = json.loads(files.read_text(record)) if record.exists() else {}
        if known and not found:
            raise Unavailable("it lists no file at all")
        # `holds` refuses `..`, as it does any hidden name.
        wanted = {
            path: version
            for path, size, version in found
            if size <= LARGEST_NOTE and folder.holds(path) and all(path.split("/"))
        }
        for path, version in wanted.items():
            if known.get(path) != version or not (source.path / path).exists():
                (own / "next").write_bytes(read(path, version))
                (source.path / path).parent.mkdir(0o700, parents=True, exist_ok=True)
                (own / "next").replace(source.path / path)
        for path in {path for path, _ in Folder("", str(source.path)).scan()} - wanted.keys():
            (source.path / path).unlink()
        files.write_text(record, json.dumps(wanted))


def _main() -> None:
    os.nice(19)
    home, name = children.begin()
    try:
        _pull(next(source for source in config.load(home).sources if source.name == name))
        print("{}")
    except Exception as error:  # noqa: BLE001 - three libraries' errors share no other class
        cause = str(error).partition("Debug source:")[0]
        print(json.dumps({"error": clip(one_line(redact(cause)), 70) or type(error).__name__}))


if __name__ == "__main__":
    _main()
