"""Claude Code's transcripts: what the user asked, and which tools the agent then called."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cortex_engine.projects import locate
from cortex_hooks.claude import automemory, prompts

Json = dict[str, Any]

_COMMAND = re.compile(
    r"<command-name>(.*?)</command-name>(?:.*<command-args>(.*)</command-args>)?", re.S
)
_READS_A_NOTE = re.compile(r"mcp__(?:plugin_cortex_)?cortex__memory_get")


@dataclass
class Exchange:
    prompt: prompts.Prompt
    calls: list[tuple[str, Json]] = field(default_factory=list)  # each tool's name and input

    @property
    def notes_read(self) -> list[str]:
        """Names given to memory_get, and the paths of Markdown files that were opened."""
        names = [given.get("id") for tool, given in self.calls if _READS_A_NOTE.fullmatch(tool)]
        paths = [str(given.get("file_path")) for tool, given in self.calls if tool == "Read"]
        return [*map(str, filter(None, names)), *(path for path in paths if path.endswith(".md"))]


def of_project(claude_home: Path, root: Path) -> list[Path]:
    """Of the sessions started in the project's folder, below it, or in a worktree of it."""
    return [
        path
        for path in sorted(claude_home.glob("projects/*/*.jsonl"))
        if path.parent.name == automemory.slug(str(root)) or _project_of(path) == root
    ]


def exchanges(path: Path) -> list[Exchange]:
    found: list[Exchange] = []
    for row in _rows(path):
        if (text := _typed(row)) and (prompt := prompts.parse(text)):
            found.append(Exchange(prompt))
        elif found and row.get("type") == "assistant":
            found[-1].calls += [
                (str(block.get("name")), _table(block, "input"))
                for block in _blocks(_table(row, "message").get("content"))
                if block.get("type") == "tool_use"
            ]
    return found


def _project_of(path: Path) -> Path | None:
    folder = next((row["cwd"] for row in _rows(path) if isinstance(row.get("cwd"), str)), None)
    return locate(Path(folder))[0] if folder else None


def _rows(path: Path) -> Iterator[Json]:
    """Of the main conversation. The last line of a live session may be half written."""
    with path.open("rb") as file:
        for line in file:
            try:
                row = json.loads(line)
            except ValueError:
                continue
            if isinstance(row, dict) and not row.get("isSidechain"):
                yield row


def _typed(row: Json) -> str:
    """The prompt, if it is one: tool results and the client's notes are filed as the user's too."""
    attachment = _table(row, "attachment")
    is_own = (
        row.get("isMeta")
        or row.get("isCompactSummary")
        or (row.get("rowSource") == "local" and "promptSource" not in row)
    )
    if attachment.get("type") == "queued_command":
        content = attachment.get("prompt")
    elif (
        row.get("type") == "user"
        and not is_own
        and _table(row, "origin").get("kind", "human") == "human"
    ):
        content = _table(row, "message").get("content")
    else:
        return ""
    text = "\n".join(str(b.get("text")) for b in _blocks(content) if b.get("type") == "text")
    command = text.startswith("<command-") and _COMMAND.search(text)
    return " ".join(filter(None, command.groups())) if command else text


def _blocks(content: object) -> list[Json]:
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}] if isinstance(content, str) else []


def _table(row: Json, key: str) -> Json:
    return value if isinstance(value := row.get(key), dict) else {}
