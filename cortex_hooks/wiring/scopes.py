"""Which of Claude Code's files each scope is kept in."""

import os
from dataclasses import dataclass
from pathlib import Path

from cortex_engine.projects import locate
from cortex_launcher.home import claude_home
from cortex_launcher.hook import has_our_hooks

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
    """The scope as it applies in the working folder, or above it where Cortex is wired already."""
    here, user = Path.cwd(), Path(claude_home())
    file = "settings.local.json" if name == "local" else "settings.json"
    inside = [here, *here.parents]
    top = next((depth for depth, folder in enumerate(inside) if (folder / ".git").exists()), 0)
    here = next((f for f in inside[: top + 1] if has_our_hooks(f"{f}/.claude/{file}")), here)
    state = (user if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    if name == "user":
        return Scope(name, user / "settings.json", state, ("mcpServers",))
    if name == "project":
        return Scope(name, here / ".claude" / file, here / ".mcp.json", ("mcpServers",))
    keys = ("projects", str(locate(here)[0]), "mcpServers")
    return Scope(name, here / ".claude" / file, state, keys)
