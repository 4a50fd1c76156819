"""A note's type: the part that it plays in the vault, and the folder that it is filed in."""

from cortex_engine.errors import InvalidInput
from cortex_engine.text import slug

ENTITY, DAILY, DIARY, TASK, FACT = "entity", "daily", "diary", "task", "fact"
INBOX, HANDOFF, FAILURE, THEME = "inbox", "handoff", "failure", "theme"

# Those that anyone may write, then those that commands of their own do.
_OPEN = {
    "concept": "concepts",
    ENTITY: "entities",
    "source": "sources",
    "synthesis": "synthesis",
    DAILY: "daily",
}
FOLDERS = _OPEN | {
    DIARY: "diaries",
    TASK: "tasks",
    FACT: "facts",
    INBOX: "inbox",
    HANDOFF: "handoffs",
    FAILURE: "failures",
    THEME: "themes",
}
WRITABLE = tuple(_OPEN)
# In the brain, these are found by a search and are never matched with a prompt.
ASIDE = (DAILY, DIARY, INBOX, HANDOFF, THEME)
# Those that move to a server. The commands for the others need them at hand.
SHARED = ("", "concept", "source", "synthesis", FAILURE)

_BY_FOLDER = {folder: name for name, folder in FOLDERS.items()} | {"syntheses": "synthesis"}


def normal(word: str) -> str:
    return _BY_FOLDER.get(name := slug(word), name)


def writable(word: str) -> str:
    if normal(word) not in WRITABLE:
        raise InvalidInput(f"{word!r} is not a type of note; use one of: {', '.join(WRITABLE)}")
    return normal(word)


def of_folder(folders: list[str], *, in_brain: bool) -> str:
    """For a note that names no type. In a source, tasks/ need not mean what it does here."""
    found = (_BY_FOLDER.get(folder.lower(), "") for folder in folders)
    return next(
        (name for name in found if name in _OPEN or (in_brain and name in (INBOX, TASK, FACT))), ""
    )
