"""Which sentences of a prompt are meant to last. They are judged by their wording alone."""

import itertools
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from cortex_engine.capture import phrases, wording
from cortex_engine.capture.scales import Weights, chance
from cortex_engine.capture.wording import Sentence
from cortex_engine.index.terms import terms
from cortex_engine.redaction import REDACTED, redact
from cortex_engine.text import clean, clip, one_line

# Chances. A sentence is saved, or put in the inbox, or only checked against what it may correct.
_SURE, _DOUBTFUL, _FAINT = 0.5, 0.45, 0.08
_PERSONAL, _JOINS, _IS_APART = 0.5, 0.5, 0.9
_LONGEST_PROMPT, _LONGEST_SENTENCE = 12_000, 600  # characters; more than that was pasted
_SURE_UNSIGNED, _UNLESS_UNDER = 0.85, 0.05
_MOST_JOINED, _SHORT_PROMPT = 2, 3  # sentences

_ASKS_TO_KEEP = (
    r"(?:(?:ok(?:ay)?|oh|and|also|btw|so|please|pls|(?:can|could|would) you)\b[ ,]*)*"
    r"(?:remember|keep in mind|don'?t forget|(?:make a )?note|save|store)"
    r"(?: (?:this|that|it|these|the following))?(?: (?:for|to|in)(?: \w+){1,3}?)?"
)
_ONLY_ASKS = re.compile(rf"{_ASKS_TO_KEEP}(?:,? please)?[.!:?]*", re.I)
_LEAD_IN = re.compile(
    rf"{_ASKS_TO_KEEP}(?: that |[:,]\s+)|(?:(?:ok(?:ay)?|oh|and|also|btw)\b[ ,]+)+", re.I
)
_CLAUSE = re.compile(
    r"[,;:] +(?:and |but |so )?"
    r"| (?:and|but) (?=from now on|going forward|in (?:the )?future|remember)"
)
# What opens so is a condition or a setting for what follows, and must stay with it.
_GOVERNS = re.compile(
    r"(?:if|when|whenever|unless|in|for|on|before|after|except|while|as|once|any|every|each)\b",
    re.I,
)
_ONLY_REVOKES = re.compile(r"(?i)(?:forget|scrap|disregard|ignore) what i (?:said|told)[^,;.]*\.?")
_LOCAL = re.compile(
    r"\b(?:(?:this|our) (?:repo|repository|project|codebase|app)|in here)\b(?! (?:or|and)\b)", re.I
)


@dataclass(frozen=True)
class Statement:
    text: str  # word for word, less secrets
    is_doubtful: bool
    is_faint: bool  # not even worth the inbox, unless it corrects something
    is_order: bool  # or a preference; otherwise a fact
    is_personal: bool

    @property
    def core(self) -> str:
        return core_of(self.text)

    @property
    def title(self) -> str:
        first = next((s.text for s in wording.sentences(self.core) if terms(s.text)), self.core)
        title = clip(one_line(first), 22).rstrip(".")
        return (
            title[0].upper() + title[1:]
            if title.split()[0].isalpha() and title.split()[0].islower()
            else title
        )

    @property
    def name(self) -> str:
        """For its file. An id is paid for in every wakeup, so a long title gives its key words."""
        words = [
            word
            for word in self.title.split()
            if terms(word) or word.lower() in ("no", "not", "don't")
        ]
        return (
            self.title
            if len(self.title) <= 36
            else textwrap.shorten(" ".join(words), 36, placeholder="") or self.title
        )

    @property
    def is_local(self) -> bool:
        return bool(_LOCAL.search(self.text))


def find(typed: str, weights: Weights | None = None) -> Iterator[Statement]:
    prompt = redact(clean(typed)) if len(typed) <= _LONGEST_PROMPT else ""
    if phrases.REFUSES.search(prompt):
        return
    if handed := phrases.HANDS_OVER.search(prompt):
        prompt = prompt[: handed.start()]
    found = wording.sentences(prompt)
    features = wording.features(found)
    chances = _chances(found, features, weights)
    position = 0
    while position < len(found):
        sentence, own, (lasting, either) = found[position], features[position], chances[position]
        start, last = (
            sentence.start,
            _pointed_at(found, position) or _scoped_list(found, chances, position),
        )
        if last:
            lasting = 1
        elif max(lasting, either) >= _FAINT:
            start, last = start + _apart(sentence.text, weights), position
            while lasting >= _SURE and _joins(found, features, position, last + 1, weights):
                last += 1
        if max(lasting, either) >= _FAINT and len(sentence.text) <= _LONGEST_SENTENCE:
            text = prompt[start : found[last].end]
            is_personal = (
                phrases.ABOUT_THE_USER.search(text) or chance("personal", own, weights) >= _PERSONAL
            )
            is_personal = bool(is_personal) and not _LOCAL.search(text) and lasting >= _SURE
            is_fact = chance("fact", own, weights) >= 0.5 or bool(_ONLY_REVOKES.fullmatch(text))
            is_faint = lasting < _SURE and either < _DOUBTFUL
            if terms(core_of(text).replace(REDACTED, "")):
                yield Statement(
                    text, lasting < _SURE, is_faint, is_personal or not is_fact, is_personal
                )
        position = max(last, position) + 1


def core_of(text: str) -> str:
    """Without the words that only ask for it to be remembered."""
    lead = _LEAD_IN.match(text)
    return text[lead.end() if lead else 0 :].strip() or text


def clauses(text: str) -> Iterator[tuple[int, set[str]]]:
    """Each place at which the lasting part of a sentence could begin, with its features."""
    for cut in _CLAUSE.finditer(text):
        before, after = text[: cut.start()], text[cut.end() :]
        is_governed = any(_GOVERNS.match(part) for part in _CLAUSE.split(before))
        if not is_governed and before.count("`") % 2 + before.count('"') % 2 == 0:
            own = {f"<{f}" for f in wording.own_features(before)}
            yield cut.end(), own | {f">{f}" for f in wording.own_features(after)} | {cut[0]}


def _chances(
    found: list[Sentence], features: list[set[str]], weights: Weights | None
) -> list[tuple[float, float]]:
    """For each sentence: that it is meant to last, and that it is at least worth the inbox."""
    chances: list[tuple[float, float]] = []
    for n, (sentence, own) in enumerate(zip(found, features, strict=True)):
        lasting = _lasting(own, len(found), weights)
        either = lasting + (1 - lasting) * chance("doubtful", own, weights)
        is_question = sentence.text.endswith(("?", "？")) and not phrases.ASKS_POLITELY.match(
            sentence.text
        )
        is_joke = n + 1 < len(found) and phrases.TAKES_BACK.match(found[n + 1].text)
        if is_question or is_joke or _ONLY_ASKS.fullmatch(sentence.text) or _heads_list(found, n):
            lasting = either = 0
        elif wording.LAPSING in own:
            lasting, either = 0, float("!remember" in own)
        elif own & {"#now", "#change"}:
            either = max(either, _FAINT)
        # Under a heading that calls them rules, an item goes with the one above it.
        if (
            sentence.is_item
            and "<*#rule" in own
            and found[n - 1].is_item
            and chances[-1][0] >= _SURE
        ):
            lasting = max(lasting, _SURE * bool(either))
        chances.append((lasting, either))
    return chances


def _scoped_list(found: list[Sentence], chances: list[tuple[float, float]], n: int) -> int:
    """The end of a list whose heading, as in "In legacy/:", says where its orders hold; else 0."""
    if (
        not _heads_list(found, n)
        or not _GOVERNS.match(found[n].text)
        or _LOCAL.search(found[n].text)
    ):
        return 0
    items = list(itertools.takewhile(lambda item: found[item].is_item, range(n + 1, len(found))))
    return items[-1] if any(chances[item][0] >= _SURE for item in items) else 0


def _lasting(features: set[str], sentences: int, weights: Weights | None) -> float:
    """The weights, held to two rules: a usual form is believed, and it takes a sign to be sure."""
    value = chance("lasting", features, weights)
    is_usual = wording.USUAL in features and wording.AFTER_BUILDING not in features
    if is_usual and sentences <= _SHORT_PROMPT and value >= _UNLESS_UNDER:
        return max(value, _SURE)
    is_signed = features & {wording.SIGNED, f">.{wording.SIGNED}", f"<*{wording.SIGNED}"}
    return value if is_signed or value >= _SURE_UNSIGNED else min(value, _SURE - 0.01)


def _apart(text: str, weights: Weights | None) -> int:
    """How much of its opening is about the task at hand: "fix it, and from now on…"."""
    if _LEAD_IN.match(text) and re.match(_ASKS_TO_KEEP, text, re.I):
        return 0
    options = [(chance("apart", features, weights), start) for start, features in clauses(text)]
    return max(options)[1] if options and max(options)[0] >= _IS_APART else 0


def _joins(
    found: list[Sentence], features: list[set[str]], first: int, n: int, weights: Weights | None
) -> bool:
    """Whether the sentence gives the reason for the one before, or completes it."""
    if (
        n >= len(found)
        or n - first > _MOST_JOINED
        or found[n].is_item
        or found[n].text.endswith("?")
    ):
        return False
    is_reason = (
        n == first + 1 and phrases.GIVES_A_REASON.match(found[n].text) and not found[n].opens_line
    )
    is_reason = is_reason and not features[n] & {"#passing", "#lately"}
    return (
        found[n - 1].text.endswith(":")
        or bool(is_reason or phrases.QUALIFIES.match(found[n].text))
        or chance("joins", features[n], weights) >= _JOINS
    )


def _pointed_at(found: list[Sentence], n: int) -> int:
    """Where "Remember this: …" or "…. Remember that." ends, if it begins here; else 0."""
    if n + 1 >= len(found):
        return 0
    if _ONLY_ASKS.fullmatch(found[n].text) and (found[n].text.endswith(":") or n == 0):
        last = n + 1
        while (
            last + 1 < len(found)
            and found[last + 1].opens_line
            and found[last + 1].is_item == found[last].is_item
            and found[last + 1].start - found[last].end < 6
            and found[n].text.endswith(":")
        ):
            last += 1
        return last
    after = found[n + 1].text
    is_back = (
        _ONLY_ASKS.fullmatch(after)
        and re.search(r"(?i)remember|mind|forget", after)
        and after[-1] not in ":?"
    )
    return n + 1 if is_back and not found[n].text.endswith("?") else 0


def _heads_list(found: list[Sentence], n: int) -> bool:
    return (
        n + 1 < len(found)
        and found[n + 1].is_item
        and not found[n].is_item
        and (
            found[n].text[-1] == ":" or (len(found[n].text) < 60 and found[n].text[-1] not in ".!")
        )
    )
