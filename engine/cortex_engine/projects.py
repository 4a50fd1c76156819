"""Which project a folder belongs to.

A project is a repository, known by its git common directory, then by its remote, then by having
been moved. Outside git it is the folder itself.
"""

import itertools
import os
import re
import subprocess
import uuid
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from cortex_engine import files
from cortex_engine.text import clean, slug

if TYPE_CHECKING:
    from cortex_engine.state import State

GLOBAL = "global"
_MARKER = ".project"


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    root: Path  # the main checkout that this folder belongs to
    remote: str


def locate(folder: Path) -> tuple[Path, Path | None]:
    """The main checkout and the git common directory; outside git, the folder and None."""
    folder = Path(os.path.realpath(folder))
    for parent in (folder, *folder.parents):
        git = _git_folder(parent)
        if os.path.isfile(git / "HEAD"):
            if not os.path.isfile(git / "commondir"):
                return parent, git
            common = (git / os.fsdecode((git / "commondir").read_bytes()).strip()).resolve()
            return (common.parent if common.name == ".git" else common), common
    return folder, None


def branch_of(worktree: Path) -> str:
    """Empty outside git, and on no branch."""
    head = _git_folder(worktree) / "HEAD"
    named = re.match(
        rb"ref: refs/heads/(?!\.invalid)(.+)", head.read_bytes() if head.is_file() else b""
    )
    return clean(os.fsdecode(named[1])).strip() if named else ""


def _git_folder(worktree: Path) -> Path:
    if os.path.isfile(git := worktree / ".git"):
        return worktree / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    return git


def normalise_remote(url: str) -> str:
    """One spelling for the ssh, https and scp forms of a remote, without its credentials."""
    url = re.sub(r"^[a-z+]+://(?:[^/]*@)?([^/:]*)(?::\d+)?", r"\1", url.strip(), flags=re.I)
    url = re.sub(r"^(?:[^/]*@)?([^/:]+):/?", r"\1/", url)
    return url.rstrip("/").removesuffix(".git").lower()


class Projects:
    def __init__(self, state: "State") -> None:
        self._state = state

    def at(self, folder: Path, brain: Path, reserved: Collection[str], *, refresh: bool) -> Project:
        """The folder's project, registered on first sight under a name that is not reserved.

        `refresh` asks git for the remote again, which takes too long to do on every prompt.
        """
        root, common = locate(folder)
        fingerprint = _fingerprint(common) if common else ""
        known, its_fingerprint = self._place(root)
        if known and not (common and (refresh or fingerprint != its_fingerprint)):
            return known
        remote = _remote(common) if common else ""
        with self._state.connections.writing() as db:
            known, its_fingerprint = self._place(root)
            if known and fingerprint != its_fingerprint and known.remote not in ("", remote):
                known = None  # another repository has taken its place
            project = known or self._recognise(root, remote, fingerprint)
            if project is None:
                name = self._free_name(root, remote, brain, reserved)
                project = Project(uuid.uuid4().hex, name, root, remote)
            project = replace(project, remote=remote or project.remote)
            db.execute(
                "REPLACE INTO projects VALUES (?, ?, ?)", [project.id, project.name, project.remote]
            )
            place = [os.fsencode(root), project.id, fingerprint]
            db.execute("REPLACE INTO places VALUES (?, ?, ?)", place)
        if not known:
            self._state.back_up()
        return project

    def mark(self, project: Project, brain: Path) -> None:
        """Say in the project's folder whose it is, so that the brain alone can move house."""
        path, marks = brain / project.name / _MARKER, _marks(project.root, project.remote)
        if not marks <= (present := _read_marks(path)):
            files.write_text(path, "".join(f"{mark}\n" for mark in sorted(present | marks)))

    def _free_name(self, root: Path, remote: str, brain: Path, reserved: Collection[str]) -> str:
        taken = {GLOBAL, *reserved, *self.names()}
        for marker in sorted(brain.glob(f"*/{_MARKER}")):
            if marker.parent.name not in taken and _marks(root, remote) & _read_marks(marker):
                return marker.parent.name
            taken.add(marker.parent.name)
        return next(name for name in _names_for(root) if name not in taken)

    def names(self) -> set[str]:
        return {name for (name,) in self._state.db.execute("SELECT name FROM projects")}

    def named(self, name: str, nowhere: Path) -> Project:
        """Its root is a checkout that is still there, or else `nowhere`."""
        rows = self._state.db.execute(
            "SELECT id, remote, path FROM projects LEFT JOIN places ON id = project WHERE name = ?",
            [name],
        ).fetchall()
        places = [os.fsdecode(path) for _, _, path in rows if path and os.path.isdir(path)]
        identity, remote = rows[0][:2] if rows else (name, "")
        return Project(identity, name, Path(places[0]) if places else nowhere, remote)

    def remotes(self, brain: Path) -> dict[str, set[str]]:
        """The git remotes that each project is known by, here or by the mark in its folder."""
        found = {
            marker.parent.name: {mark for mark in _read_marks(marker) if not mark.startswith("/")}
            for marker in sorted(brain.glob(f"*/{_MARKER}"))
        }
        for name, remote in self._state.db.execute("SELECT name, remote FROM projects"):
            found.setdefault(name, set()).update([remote] if remote else [])
        return found

    def adopt(self, project: Project, brain: Path) -> None:
        """One that is checked out only on other machines."""
        sql = "INSERT INTO projects VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        if project.name != GLOBAL:
            self._state.db.execute(sql, [project.id, project.name, project.remote])
            if project.remote:
                self.mark(project, brain)

    def above(self, folder: Path) -> list[Project]:
        """The known projects that contain the folder."""
        return [project for parent in folder.parents if (project := self._place(parent)[0])]

    def _place(self, root: Path) -> tuple[Project | None, str]:
        row = self._state.db.execute(
            "SELECT id, name, remote, fingerprint FROM places JOIN projects ON id = project"
            " WHERE path = ?",
            [os.fsencode(root)],
        ).fetchone()
        return (Project(row[0], row[1], root, row[2]), row[3]) if row else (None, "")

    def _recognise(self, root: Path, remote: str, fingerprint: str) -> Project | None:
        rows = self._state.db.execute(
            "SELECT id, name, remote, path, fingerprint"
            " FROM projects LEFT JOIN places ON id = project"
        ).fetchall()
        for identity, name, its_remote, path, its_fingerprint in rows:
            moved = fingerprint and fingerprint == its_fingerprint and not os.path.exists(path)
            if moved or (remote and remote == its_remote):
                return Project(identity, name, root, its_remote)
        return None


def _marks(root: Path, remote: str) -> set[str]:
    return {clean(remote or str(root))}


def _read_marks(path: Path) -> set[str]:
    return set(files.read_text(path).splitlines()) if path.exists() else set()


def _names_for(root: Path) -> Iterator[str]:
    name = slug(root.name.removesuffix(".git")) or "project"
    yield name
    yield slug(f"{root.parent.name} {name}")
    yield from (f"{name}-{number}" for number in itertools.count(2))


def _remote(common: Path) -> str:
    command = ["git", "config", "--file", str(common / "config")]
    try:
        found = subprocess.run(
            [*command, "--get-regexp", r"^remote\..*\.url$"],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=2,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    urls = {key: url for key, _, url in (row.partition(" ") for row in found.stdout.splitlines())}
    url = urls.get("remote.origin.url") or next(iter(urls.values()), "")
    # A relative path names a different repository from each checkout.
    return normalise_remote(str((common.parent / url).resolve()) if url.startswith(".") else url)


def _fingerprint(common: Path) -> str:
    """Survives a move on one disk and nothing else: git writes this file once, at `init`."""
    if not (common / "description").exists():
        return ""
    found = (common / "description").stat()
    return f"{found.st_ino}:{found.st_mtime_ns}"
