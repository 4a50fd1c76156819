"""Which code a tool call has shown the agent, or changed."""

import glob
import os
import re
from pathlib import Path
from typing import NamedTuple

from cortex_engine import files
from cortex_engine.code.tree import LARGEST_FILE
from cortex_engine.errors import Unreadable
from cortex_hooks.claude.payloads import Json, table, text

_READERS = re.compile(r"(?:^|[;&|(]\s*)(?:cat|sed|head|tail|nl|bat|less)\s([^;&|<>\n]{1,1000})")
_SYMBOL_SOURCE = re.compile(r"([^\n]+?):(\d+)-(\d+)\n")
_WHOLE = [(1, 10**9)]


class Touch(NamedTuple):
    path: Path
    text: str
    lines: list[tuple[int, int]]  # none if only the text tells


def of_call(payload: Json, root: Path) -> list[Touch]:
    tool, given, response = (
        text(payload, "tool_name"),
        table(payload, "tool_input"),
        table(payload, "tool_response"),
    )
    cwd = Path(text(payload, "cwd") or root)
    path = cwd / (text(given, "file_path") or text(given, "notebook_path"))
    if tool == "Read":
        file = table(response, "file")
        return [Touch(path, text(file, "content"), _span(file, "startLine", "numLines") or _WHOLE)]
    if tool in ("Edit", "MultiEdit"):
        patch = response.get("structuredPatch")
        hunks = (
            [hunk for hunk in patch if isinstance(hunk, dict)] if isinstance(patch, list) else []
        )
        lines = [span for hunk in hunks for span in _changed(hunk)]
        return [Touch(path, text(response, "originalFile") + text(given, "new_string"), lines)]
    if tool in ("Write", "NotebookEdit"):
        return [Touch(path, text(given, "content"), _WHOLE)]
    command, output = text(given, "command"), text(response, "stdout")
    if " code get " in command:
        return of_symbol(output, root)
    words = [word.strip("'\"") for found in _READERS.findall(command) for word in found.split()]
    names = [name for word in words[:20] for name in glob.glob(word, root_dir=cwd)[:20]]
    return [
        Touch(cwd / n, output, _lines_of(output, cwd / n)) for n in names if os.path.isfile(cwd / n)
    ]


def of_symbol(reply: str, root: Path) -> list[Touch]:
    found = _SYMBOL_SOURCE.match(reply)
    return [Touch(root / found[1], reply, [(int(found[2]), int(found[3]))])] if found else []


def _lines_of(output: str, path: Path) -> list[tuple[int, int]]:
    """Where in the file the output is, if it is there just once."""
    try:
        whole = files.read_text(path) if os.path.getsize(path) < LARGEST_FILE else ""
    except Unreadable:
        return []
    if not output.strip() or whole.count(output) != 1:
        return []
    first = whole.count("\n", 0, whole.index(output)) + 1
    return [(first, first + output.rstrip("\n").count("\n"))]


def _span(fields: Json, start: str, length: str) -> list[tuple[int, int]]:
    first, lines = fields.get(start), fields.get(length)
    return [(first, first + lines - 1)] if isinstance(first, int) and isinstance(lines, int) else []


def _changed(hunk: Json) -> list[tuple[int, int]]:
    """Without the lines of context, which may belong to the next symbol."""
    found, lines = [], hunk.get("lines")
    for number, _ in _span(hunk, "newStart", "newLines"):
        for line in map(str, lines if isinstance(lines, list) else ()):
            found += [(number - line.startswith("-"), number)] * line.startswith(("+", "-"))
            number += not line.startswith(("-", "\\"))
    return found
