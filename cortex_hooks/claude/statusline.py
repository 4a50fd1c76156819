"""One line: what was given this turn, the size of the memory, the hook's time, any warning."""

import unicodedata
from collections.abc import Sequence

from cortex_engine.text import clean, count, one_line, size

_DIM, _CYAN, _YELLOW, _RESET = "\x1b[2m", "\x1b[36m", "\x1b[33m", "\x1b[0m"
_SEPARATOR = " · "
_USUAL_COLUMNS = 100
_SHORTEST_TITLE = 14


def render(
    titles: Sequence[str],
    notes: int | None,
    hook_ms: float | None,
    warnings: Sequence[str],
    *,
    activity: str = "",
    saved: int | None = None,
    columns: int = 0,
    plain: bool = False,
) -> str:
    """When space is short the figures go first, then the titles, and a warning last."""
    room = (columns or _USUAL_COLUMNS) - width("cortex")

    def take(text: str, colour: str, *, may_cut: bool = True) -> list[tuple[str, str]]:
        nonlocal room
        available = room - width(_SEPARATOR)
        if not text or available < (min(width(text), 4) if may_cut else width(text)):
            return []
        text = _cut(one_line(clean(text)), available)
        room -= width(_SEPARATOR + text)
        return [(text, colour)]

    more = f" (+{len(warnings) - 1})" if len(warnings) > 1 else ""
    warning = take(f"⚠ {warnings[0]}{more}" if warnings else "", _YELLOW)
    figures = [count(notes, "note") if notes is not None else "", activity]
    figures.append(f"saved {size(saved)}" if saved is not None else "")
    figures.append(f"{hook_ms:.0f} ms" if hook_ms is not None else "")
    beside_figures = room - sum(width(_SEPARATOR + text) for text in figures if text)
    for_titles = beside_figures if beside_figures >= 2 * _SHORTEST_TITLE else room
    given = take(_titles(titles, for_titles - width(_SEPARATOR)), _CYAN)
    rest = [part for text in figures for part in take(text, _DIM, may_cut=False)]
    parts = [(_cut("cortex", columns or _USUAL_COLUMNS), _DIM), *given, *rest, *warning]
    if plain:
        return _SEPARATOR.join(text for text, _ in parts)
    return f"{_DIM}{_SEPARATOR}{_RESET}".join(colour + text + _RESET for text, colour in parts)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(bool(unicodedata.combining(character)) for character in text)


def _titles(titles: Sequence[str], room: int) -> str:
    """As many titles as can be read, cut to an equal length, and a count of the others."""
    for shown in range(len(titles), 0, -1):
        others = f" +{len(titles) - shown}" if shown < len(titles) else ""
        for each in range(max(map(width, titles[:shown])), _SHORTEST_TITLE - 1, -1) or [room]:
            text = "▸ " + " | ".join(_cut(title, each) for title in titles[:shown]) + others
            if width(text) <= room:
                return text
    return f"▸ {len(titles)} given" if titles else ""


def _cut(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    text = text[:room]
    while text and width(text) > room - 1:
        text = text[:-1]
    return text.rstrip() + "…"
