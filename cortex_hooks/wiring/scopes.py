"""Which of Claude Code's files each scope is kept in."""

import os
from dataclasses import dataclass
from pathlib import Path

from cortex_engine.projects import locate
from cortex_launcher.home import claude_home

SCOPES = ("user", "project", "local")  # each overrides those before it


@dataclass(frozen=True)
class Scope:
    name: str
    settings: Path
    servers: Path
    server_keys: tuple[str, ...]

    @property
    def folder(self) -> Path:
        return self.settings.parent


def scope(name: str) -> Scope:
    """The scope as it applies in the working folder."""
    here, user = Path.cwd(), Path(claude_home())
    state = (user if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    if name == "user":
        return Scope(name, user / "settings.json", state, ("mcpServers",))
    if name == "project":
        return Scope(name, here / ".claude/settings.json", here / ".mcp.json", ("mcpServers",))
    keys = ("projects", str(locate(here)[0]), "mcpServers")
    return Scope(name, here / ".claude/settings.local.json", state, keys)
