"""Checks of each note's form: its frontmatter, length, name and date."""

import bisect
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cortex_engine.index import flaws
from cortex_engine.index.entry import FILE_TIME, FRONTMATTER, Entry
from cortex_engine.index.store import Index
from cortex_engine.review.findings import INFO, WARNING, Finding, finding
from cortex_engine.text import count

UNDATED, ORPHAN = "undated", "orphan"

# Told once for a folder: what its notes lack, and the remedy.
_HABITS = {
    flaws.NO_DESCRIPTION: ("no description", "Add a `description:` of one line."),
    flaws.NO_CUES: ("no cues", "Add `when:` with requests that should bring the note up."),
    flaws.UNTAGGED: ("no tag", "Add `tags:`, or a #tag in the text."),
    UNDATED: ("no date, so the age is a guess", "Add `created: YYYY-MM-DD`."),
    ORPHAN: ("no link in or out", "`cortex links NOTE --suggest` proposes some."),
}
_FAULTS = {
    flaws.STUB: (INFO, "it says next to nothing", "Write it, or forget it."),
    flaws.TOO_LONG: (
        INFO,
        f"it is longer than {flaws.LONGEST:,} tokens, and a prompt is given one passage of it",
        "Split it into notes of one subject each.",
    ),
    flaws.DRIFT: (WARNING, "its description does not match its text", "Rewrite the description."),
}
_FEWEST_FOR_A_HABIT = 10
_BULK, _BULK_SECONDS, _BULK_DAYS = 20, 120, 14

_BREAKS_LINKS = re.compile(r"[#|^\[\]]|^\s|\s$")
_NOT_PORTABLE = re.compile(r'[:*?"<>\\]|\.$')
_SAYS_NOTHING = re.compile(
    r"(?:untitled|sans titre|unbenannt|new (?:note|file|document)|note|te?mp)(?:[ _-]*\(?\d+\)?)?",
    re.I,
)
A_COPY = re.compile(
    r"(?: - copy| copy \d+| \(copy\)| \(\d\)| \([^()]*conflicted copy[^()]*\)|\.sync-conflict.*)$",
    re.I,
)


def check(index: Index, entries: Sequence[Entry]) -> Iterator[Finding]:
    marks = index.marks()
    current = [entry for entry in entries if entry.is_current and not entry.is_aside]
    for entry in entries:
        # A template has blanks for values, and another tool may have kinds of its own.
        is_template = entry.folder and re.search(r"(?i)/_?(?:templates?|mod[èe]les)/", entry.id)
        faults = [
            f for f in marks[entry.id].warning.split("; ") if not (entry.folder and "`kind" in f)
        ]
        if (warning := "; ".join(faults)) and not is_template:
            yield finding("bad-frontmatter", WARNING, [entry.id], warning, "Edit the file.")
    sound = [entry for entry in current if not marks[entry.id].warning]
    for flaw in (flaws.NO_DESCRIPTION, flaws.NO_CUES, flaws.UNTAGGED):
        lacking = [entry for entry in sound if flaw in marks[entry.id].flaws]
        if flaw == flaws.NO_CUES:  # other tools know nothing of cues, and a taught one will do
            lacking = [e for e in lacking if not e.folder and not index.lessons(e.id)]
        yield from habits(flaw, lacking, sound)
    yield from habits(UNDATED, [e for e in sound if e.dated_by != FRONTMATTER], sound)
    for entry in current:
        for flaw in set(marks[entry.id].flaws) & _FAULTS.keys():
            severity, detail, remedy = _FAULTS[flaw]
            yield finding(flaw, severity, [entry.id], detail, remedy)
    yield from _names(current)
    by_scope = defaultdict(list)
    for entry in entries:
        if marks[entry.id].rewritten or entry.dated_by == FILE_TIME:
            by_scope[entry.scope].append(entry)
    for scope, suspects in by_scope.items():
        yield from _bulk_rewrite(scope, suspects, {e.id for e in suspects if marks[e.id].rewritten})


def habits(check: str, lacking: Iterable[Entry], among: Sequence[Entry]) -> Iterator[Finding]:
    """What most of a folder's notes do without is its owner's way, and no fault."""
    sizes, by_scope = Counter(entry.scope for entry in among), defaultdict(list)
    for entry in lacking:
        by_scope[entry.scope].append(entry.id)
    lack, remedy = _HABITS[check]
    for scope, notes in by_scope.items():
        is_the_way = sizes[scope] >= _FEWEST_FOR_A_HABIT and len(notes) > sizes[scope] / 2
        if not is_the_way or check == flaws.NO_CUES:
            detail = f"{count(len(notes), 'note')} in {scope} with {lack}"
            yield finding(check, INFO, notes, detail, remedy, about=scope)


def _names(entries: Sequence[Entry]) -> Iterator[Finding]:
    spellings = Counter(entry.id.casefold() for entry in entries)
    for entry in entries:
        name = entry.id.rpartition("/")[2]
        faults = {
            "no wikilink can hold it": _BREAKS_LINKS.search(name),
            "some systems refuse it": not entry.folder and _NOT_PORTABLE.search(name),
            "it says nothing": _SAYS_NOTHING.fullmatch(name),
            "it is that of a stray copy": A_COPY.search(name),
            "another differs from it only in case": spellings[entry.id.casefold()] > 1,
        }
        if fault := next((fault for fault, applies in faults.items() if applies), ""):
            recipes = [{"kind": "rename", "note": entry.id}]
            detail = f"the file's name is a poor one: {fault}"
            yield finding("bad-name", INFO, [entry.id], detail, "Rename it.", recipes=recipes)


def _bulk_rewrite(scope: str, entries: list[Entry], rewritten: set[str]) -> Iterator[Finding]:
    """Many files with one time: a checkout, a sync or a script, and not that much writing."""
    entries = [e for e in entries if abs(time.time() - e.modified) < _BULK_DAYS * 86400]
    entries.sort(key=lambda entry: entry.modified)
    times = [entry.modified for entry in entries]
    runs = (range(n, bisect.bisect(times, at + _BULK_SECONDS)) for n, at in enumerate(times))
    if len(run := max(runs, key=len, default=range(0))) < _BULK:
        return
    notes = sorted(entries[n].id for n in run)
    guessed = sum(entries[n].dated_by == FILE_TIME for n in run)
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(times[run.start]))
    detail = f"{count(len(notes), 'note')} in {scope} were all written at {when}"
    detail += f", and the age of {guessed:,} rests on that" * bool(guessed)
    remedy = "If that was meant, dismiss this. `created:` keeps a note's age through a rewrite."
    severity = WARNING if guessed and len(rewritten.intersection(notes)) >= _BULK else INFO
    yield finding("bulk-rewrite", severity, notes, detail, remedy, about=f"{scope} {when[:10]}")
