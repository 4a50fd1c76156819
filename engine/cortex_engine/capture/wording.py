"""A typed prompt as sentences, and each sentence as the features that capture weighs."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from cortex_engine.capture.phrases import (
    ASKS,
    BUILDS,
    DOUBTS,
    FAMILIES,
    FORMS,
    FUNCTION_WORDS,
    LAPSES,
    SIGNS,
)
from cortex_engine.text import CJK

# Features that are looked at as well as weighed.
SIGNED, USUAL, LAPSING = "!signed", "!usual", "!lapsing"
_BUILDS, AFTER_BUILDING = "!builds", "!after building"

_NOT_SAID = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|^ *>[^\n]*")
_QUOTED = r"\"[^\"\n]{1,400}\"|“[^”\n]{1,400}”|«[^»\n]{1,400}»|„[^“\n]{1,400}“|「[^」\n]{1,400}」"
_CODE = r"`[^`\n]{1,400}`"
_END = re.compile(
    rf"{_QUOTED}|{_CODE}|\b(?i:e\.g|i\.e|vs|etc)\.|(?m:^ *\d+\.)|(?P<end>[.!?]+(?=\s)|[。！？]|\n)"
)
_BULLET = re.compile(r"(?:[-*•]|\d+[.)]) +")
_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+|[?:,;!]")
_MASKS = (
    (re.compile(_QUOTED), " _quote "),
    (re.compile(rf"{_CODE}|(?<!\S)--?\w\S*|\S*\w[_/.]\w\S*\w"), " _code "),
    (re.compile(r"\d+"), " _number "),
    (re.compile(r"['’]"), ""),
)


class Sentence(NamedTuple):
    start: int
    end: int
    text: str
    is_item: bool  # of a list
    opens_line: bool


def sentences(prompt: str) -> list[Sentence]:
    """Without code blocks and quoted lines. A full stop inside quotation marks ends none."""
    text = _NOT_SAID.sub(lambda found: "\n" * len(found[0]), prompt)
    cuts = [0, *(found.end() for found in _END.finditer(text) if found["end"]), len(text)]
    found = []
    for start, end in itertools.pairwise(cuts):
        opens_line = not start or text[start - 1] == "\n"
        start += len(text[start:end]) - len(text[start:end].lstrip())
        bullet = opens_line and _BULLET.match(text, start, end)
        start = bullet.end() if bullet else start
        if piece := text[start:end].rstrip():
            found.append(Sentence(start, start + len(piece), piece, bool(bullet), opens_line))
    return found


def words(text: str) -> list[str]:
    text = text[:600]
    for pattern, mask in _MASKS:
        text = pattern.sub(mask, text)
    return _WORD.findall(text.casefold())


def own_features(text: str) -> set[str]:
    found = words(text)
    padded, line = ["^", *found, "$"], " ".join(found)
    families = sorted(name for name, pattern in FAMILIES.items() if pattern.search(line))
    outline = [w if w in FUNCTION_WORDS else "Xs" if w.endswith("s") else "X" for w in padded]
    outline = [word for word, _ in itertools.groupby(outline)]
    forms = [name for name, pattern in FORMS.items() if pattern.search(line)]
    return {
        *found,
        *(f"~{' '.join(outline[n : n + 3])}" for n in range(len(outline) - 2)),
        *(f"!{name}" for name in forms),
        *[_BUILDS] * bool(BUILDS.match(line)),
        *[LAPSING] * bool(LAPSES.search(line) and not {"onward", "personal"} & set(families)),
        *["!asks"] * bool(ASKS.search(line)),
        *[SIGNED] * bool(forms or set(families) & set(SIGNS)),
        *[USUAL] * bool(forms and not set(families) & set(DOUBTS) and not re.match(ASKS, line)),
        *(f"#{form}!{name}" for form in forms for name in families),
        *(f"{a} {b}" for a, b in itertools.pairwise(padded)),
        " ".join(padded[:3]),
        f"#length {min(len(found) // 3, 6)}",
        *(f"#{name}" for name in families),
        *(f"#^{name}" for name in families if FAMILIES[name].match(line)),
        *(f"#{a}+{b}" for a, b in itertools.combinations(families, 2)),
    }


def features(all_of: Sequence[Sentence]) -> list[set[str]]:
    """Each sentence's own, and the outline of its neighbours: "That's a rule." may come after."""
    own = [own_features(sentence.text) for sentence in all_of]
    outlines = [{f for f in one if f[0] in "#^!" and not {"+", "!"} & set(f[1:])} for one in own]
    found, heading = [], -1
    for n, sentence in enumerate(all_of):
        heading = (
            heading if sentence.is_item and heading >= 0 else n - 1 if sentence.is_item else -1
        )
        before = heading if sentence.is_item else n - 1
        is_short = n + 1 < len(all_of) and len(words(all_of[n + 1].text)) <= 8
        is_in_spec = any(_BUILDS in earlier for earlier in own[max(n - 6, 0) : n])
        found.append(
            own[n]
            | {f"#building {f}" for f in outlines[n] if is_in_spec}
            | ({AFTER_BUILDING} if is_in_spec else set())
            | {
                f"<{'*' * sentence.is_item}{f}"
                for f in (outlines[before] if before >= 0 else ["none"])
            }
            | {f">{'.' * is_short}{f}" for f in (outlines[n + 1] if n + 1 < len(own) else ["none"])}
            | ({"!alone"} if len(all_of) <= 2 and USUAL in own[n] else set())
            | {f"#place {bool(n)} {sentence.opens_line} {sentence.is_item}"}
            | {f"#of {min(len(all_of) // 3, 3)} {sentence.is_item}"}
        )
    return found
