"""The texts that stand in for the output of grep and cat. Pure functions."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence

from cortex_engine.code.facts import EXTENSION, FUNCTIONS, TOP, TYPES, Symbol
from cortex_engine.text import count
from cortex_hooks.shell.hits import FileHits

Symbols = Mapping[str, Sequence[Symbol]]  # by a file's path in the tree

_RAW = "Repeat the command for the raw output."


def definitions(
    found: Sequence[FileHits],
    symbols: Symbols,
    names: Collection[str],
    most_lines: int,
    *,
    had_context: bool,
) -> str:
    """Empty if there is none, or they would be too long to give whole."""
    hit = [
        (file, s)
        for file in found
        for s in symbols.get(file.relative, ())
        if _is_defined_at(s, file.numbers)
    ]
    sought = {name.casefold() for name in names}
    exact = [(file, symbol) for file, symbol in hit if symbol.name.casefold() in sought]
    # `def charge` also matches `charge_card`. Whoever asked for context wanted to read that too.
    for chosen in (hit if had_context else [], exact):
        whole = [
            (f, s)
            for f, s in chosen
            if not any(
                f is g and o is not s and o.start <= s.start and s.end <= o.end and o.line < s.line
                for g, o in chosen
            )
        ]
        if whole and sum(symbol.end - symbol.start + 1 for _, symbol in whole) <= most_lines:
            break
    else:
        return ""
    lines = [f"[cortex] The whole definition{'s' * (len(whole) > 1)} that this matched. {_RAW}"]
    for file, symbol in whole:
        lines += [
            f"{file.shown}:{symbol.doc_start}-{symbol.end}",
            *file.lines[symbol.doc_start - 1 : symbol.end],
        ]
    others = [
        f"{file.shown}:{n}:{file.lines[n - 1]}"
        for file in found
        for n in file.numbers
        if not any(file is f and s.doc_start <= n <= s.end for f, s in whole)
    ]
    return "\n".join(lines + (["[cortex] Other matching lines:", *others] if others else []))


def uses(
    found: Sequence[FileHits], symbols: Symbols, matches_name: Collection[str], *, placed: bool
) -> str:
    """With `placed`, each run of lines comes under the symbol that holds it."""
    defining: list[str] = []
    using: list[str] = []
    for file in found:
        own = [symbol for symbol in symbols.get(file.relative, ()) if symbol.kind != EXTENSION]
        defined = {s.line: s for s in own if s.name in matches_name and s.line in file.numbers}
        rows, above = [file.shown], ""
        for n in sorted(file.numbers, key=lambda n: n not in defined):
            holders = [
                s
                for s in own
                if s.start <= n <= s.end
                and s.kind != "variable"
                and not (n in defined and s.line == n)
            ]
            place = holders[-1].qualified if holders else ""
            if placed and place != above:
                rows.append(f" in {place}" if place else " at top level")
            rows.append(f"{n}:{file.lines[n - 1].strip()}")
            above = place
        (defining if defined else using).extend(rows)
    total = sum(len(file.numbers) for file in found)
    return "\n".join(
        [
            f"[cortex] All {count(total, 'matching line')}, unindented, definitions first. {_RAW}",
            *defining,
            *using,
        ]
    )


def outlines(path: str, lines: Sequence[str], symbols: Sequence[Symbol]) -> Iterator[str]:
    """The file's outline, then shorter and shorter ones."""
    lead = (
        f"[cortex] Outline of {path}, not its text: each range shows only the line that names it,"
        f" of {len(lines):,} in all. For a range: sed -n 'A,Bp' {shlex.quote(path)}. For a symbol:"
        " code_symbol. Repeat the command for the whole file."
    )
    members = [s for s in symbols if s.parent == TOP or symbols[s.parent].kind not in FUNCTIONS]
    blocks = [s for s in members if s.kind != "variable"]
    types = [s for s in blocks if s.parent == TOP or s.kind in TYPES]
    public = [s for s in blocks if s in types or not s.name.startswith("_")]
    for chosen in (members, blocks, public, types) if blocks else ():
        rows, covered = [lead], 0
        for symbol in chosen:
            rows += _gap(lines, covered, symbol.doc_start - 1)
            rows.append(f"{symbol.doc_start}-{symbol.end}:{lines[symbol.line - 1]}")
            covered = max(covered, symbol.end)
        yield "\n".join(rows + _gap(lines, covered, len(lines)))


def _gap(lines: Sequence[str], after: int, until: int) -> list[str]:
    return [f"{after + 1}-{until} … not shown"] if any(map(str.strip, lines[after:until])) else []


def _is_defined_at(symbol: Symbol, numbers: Collection[int]) -> bool:
    return symbol.kind != EXTENSION and symbol.line in numbers
