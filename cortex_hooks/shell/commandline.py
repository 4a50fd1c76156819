"""The structure of a command line. This is the one module that imports bashlex (GPLv3+)."""

import re
import shlex
import threading
from dataclasses import dataclass
from typing import Any

PROGRAMS = ("grep", "egrep", "rg", "cat")

_LONGEST = 1000
# bashlex mishandles or hangs on expansions and here-documents.
_DOUBTFUL = re.compile(r"[$`\n\r\0]|<")
_STARTS = re.compile(rf"\s*(?:cd\s.*?&&\s*)?(?:{'|'.join(PROGRAMS)})\s")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""")
_HEAD = re.compile(r"head(?: -(?:n ?)?(\d+))?")
_lock = threading.Lock()  # its parser keeps state


@dataclass(frozen=True)
class Word:
    text: str
    is_glob: bool  # the shell may expand it


@dataclass(frozen=True)
class Command:
    words: tuple[Word, ...]
    cd: str  # the folder of a leading `cd DIR &&`
    head: int | None  # the count of a closing `| head -N`
    has_extras: bool
    after_cd: str  # the line without that `cd`


def parse(line: str) -> Command | None:
    """None for anything but one simple command with the extras that are understood."""
    if len(line) > _LONGEST or _DOUBTFUL.search(line) or not _STARTS.match(line):
        return None
    import bashlex

    try:
        with _lock:
            (node,) = bashlex.parse(line)
        return _command(line, node)
    except Exception:  # noqa: BLE001 - it raises all sorts at what it cannot parse
        return None


def _command(line: str, node: Any) -> Command | None:
    cd, head, start = "", None, 0
    if node.kind == "list":
        first, operator, node = node.parts
        program, folder = _words(line, first)
        if (
            (program.text, operator.op) != ("cd", "&&")
            or folder.is_glob
            or folder.text[:1] in ("", "-")
        ):
            return None
        cd, start = folder.text, node.pos[0]
    if node.kind == "pipeline":
        node, pipe, last = node.parts
        closing = _HEAD.fullmatch(" ".join(word.text for word in _words(line, last)))
        if pipe.pipe != "|" or not closing:
            return None
        head = int(closing[1] or 10)
    silencers = [
        p
        for p in node.parts
        if p.kind == "redirect" and re.fullmatch(r"2> ?/dev/null", line[slice(*p.pos)])
    ]
    words = _words(line, node, silencers)
    return Command(words, cd, head, bool(cd or silencers or head is not None), line[start:].strip())


def _words(line: str, node: Any, ignored: Any = ()) -> tuple[Word, ...]:
    """Each from its own span of the line, because bashlex drops backslashes."""
    words = []
    for part in (part for part in node.parts if not any(part is other for other in ignored)):
        written = line[slice(*part.pos)]
        bare = _QUOTED.sub("_", written)
        (text,) = shlex.split(written)
        if node.kind != "command" or part.kind != "word" or re.search(r"[{~()]", bare):
            raise ValueError("not a plain word")
        is_glob = bool(re.search(r"[*?\[]", bare))
        if is_glob and bare != written and not text.startswith("-"):
            raise ValueError("partly quoted")
        words.append(Word(text, is_glob))
    return tuple(words)
