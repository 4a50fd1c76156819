"""Sources in git, WebDAV or S3. Each is pulled into a folder, which is indexed like any other.

Only the notes that the allowlist names are fetched. The folder changes only after the whole source
has been listed, and a note is dropped only if a listing that has others lacks it.
"""

import base64
import fcntl
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cortex_engine import children, config, files
from cortex_engine.engine import Engine
from cortex_engine.errors import CortexError, InvalidInput, Unavailable
from cortex_engine.health import Problem
from cortex_engine.notes.folders import Folder
from cortex_engine.notes.note import LARGEST_NOTE
from cortex_engine.redaction import redact
from cortex_engine.text import clip, one_line

# Each file's path, size and version; and a way to read one.
Listing = tuple[list[tuple[str, int, str]], Callable[[str, str], bytes]]

KINDS = ("git", "webdav", "s3")
_MINUTES, _RETRY_MINUTES, _PATIENCE = 15, 2, 600
_OWN = ".cortex-pull"


def kind_of(url: str) -> str:
    """Empty for what is no URL."""
    scheme = url.partition("://")[0].lower() if "://" in url else ""
    if scheme in ("s3", "webdav", "webdavs"):
        return scheme.removesuffix("s") if scheme != "s3" else scheme
    return "git" if scheme or url.startswith("git@") else ""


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
                trouble = str(error)
            engine.state.set_mark(f"pull {source.name}", {"at": time.time(), "trouble": trouble})
    if away := troubles(engine):
        detail = "; ".join(f"{name}: {trouble}" for name, trouble in away.items())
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
        found, read = _git(source.origin, own) if kind == "git" else _store(source.origin, kind)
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


def _git(origin: Mapping[str, str], own: Path) -> Listing:
    """Nothing is checked out, so no link, hook or filter of the repository has any effect."""
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in ("GIT_DIR", "GIT_WORK_TREE")
    }
    env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "git:http:https:ssh:file"}
    env.setdefault("GIT_SSH_COMMAND", "ssh -o BatchMode=yes")
    if credentials := _basic(origin):
        env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "http.extraHeader"}
        env["GIT_CONFIG_VALUE_0"] = f"Authorization: {credentials}"

    def git(*arguments: str) -> bytes:
        command = ["git", f"--git-dir={own}/git", *arguments]
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise Unavailable(done.stderr.decode(errors="replace"))
        return done.stdout

    git("init", "--quiet", "--bare")
    url, branch = origin["url"].removeprefix("git+"), origin.get("branch", "HEAD")
    git("fetch", "--quiet", "--depth=1", "--no-tags", "--", url, f"+{branch}:refs/pulled")
    found = []
    for line in filter(None, git("ls-tree", "-rlz", "refs/pulled").split(b"\0")):
        facts, _, path = os.fsdecode(line).partition("\t")
        mode, _, blob, size = facts.split()
        found += [(path, int(size), blob)] if mode.startswith("100") else []
    return found, lambda _, blob: git("cat-file", "blob", blob)


def _store(origin: Mapping[str, str], kind: str) -> Listing:
    try:
        from obstore.store import HTTPStore, S3Store
    except ModuleNotFoundError as error:
        raise Unavailable("this needs the extra: pip install 'cortex-hooks[team]'") from error
    url = origin["url"]
    store: S3Store | HTTPStore
    options: Any = {"allow_http": True, "timeout": "60s", "connect_timeout": "10s"}
    retries: Any = {"max_retries": 1}
    if kind == "s3":
        names = {"user": "access_key_id", "password": "secret_access_key"}
        names |= {"endpoint": "endpoint", "region": "region"}
        settings: Any = {theirs: origin[ours] for ours, theirs in names.items() if ours in origin}
        # Without keys a bucket is public. No metadata service is asked for any.
        settings["skip_signature"] = not ("user" in origin or os.getenv("AWS_ACCESS_KEY_ID"))
        place = urlsplit(url)
        store = S3Store(
            place.netloc,
            prefix=place.path.strip("/") or None,
            config=settings,
            client_options=options,
            retry_config=retries,
        )
    else:
        options["default_headers"] = {"Authorization": basic} if (basic := _basic(origin)) else {}
        url = url.replace("webdav", "http", 1) if url.startswith("webdav") else url
        store = HTTPStore(url, client_options=options, retry_config=retries)

    def walk(prefix: str | None) -> Iterator[tuple[str, int, str]]:
        """A folder at a time: many WebDAV servers refuse to list more."""
        listing = store.list_with_delimiter(prefix)
        for one in listing["objects"]:
            yield one["path"], one["size"], f"{one['e_tag']} {one['last_modified']} {one['size']}"
        for inner in listing["common_prefixes"]:
            if not inner.rpartition("/")[2].startswith("."):
                yield from walk(inner)

    return list(walk(None)), lambda path, _: bytes(store.get(path).bytes())


def _basic(origin: Mapping[str, str]) -> str:
    pair = f"{origin.get('user', '')}:{origin.get('password', '')}"
    return f"Basic {base64.b64encode(pair.encode()).decode()}" if pair != ":" else ""


def _main() -> None:
    os.nice(19)
    home, name = children.begin()
    try:
        _pull(next(source for source in config.load(home).sources if source.name == name))
        print("{}")
    except Exception as error:  # noqa: BLE001 - obstore's errors share no class but this
        cause = str(error).partition("Debug source:")[0]
        print(json.dumps({"error": clip(one_line(redact(cause)), 70) or type(error).__name__}))


if __name__ == "__main__":
    _main()
