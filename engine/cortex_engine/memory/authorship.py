"""Whose word a note is.

Injected context carries the system's authority, so an agent must not be able to pass off its own
text, or a web page's, as the user's. It can only quote what the user was heard to type.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cortex_engine.index.store import Entry
from cortex_engine.redaction import redact
from cortex_engine.text import CJK, clean, sentences

_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+")
# What a quotation may leave off the front of a sentence. Dropping "never" would turn it round.
_LEAD_IN = frozenset(
    """
    ok okay and also so please remember note save store pin keep in mind that this it for
    globally everywhere all every project projects from now on future reference btw fyi
    """.split()  # noqa: SIM905
)
_ASKS_TO_REMEMBER = re.compile(r"[^:：]{0,80}\b(?:remember|note|save|pin)\b[^:：]{0,60}[:：]", re.I)


@dataclass(frozen=True)
class Author:
    is_user: bool = False  # a person ran a command
    heard: Sequence[str] = ()  # what the user has lately typed in this project

    def vouches_for(self, text: str) -> bool:
        """Whether each sentence of the text is, whole, one of the user's."""
        if self.is_user:
            return True
        said = {form for prompt in self._prompts() for s in sentences(prompt) for form in _forms(s)}
        quoted = [words for sentence in sentences(text) if (words := _words(sentence))]
        return bool(quoted) and all(words in said for words in quoted)

    def used_the_words_of(self, title: str) -> bool:
        wanted = set(_words(title))
        return self.is_user or any(wanted <= set(_words(prompt)) for prompt in self._prompts())

    def asked_about(self, entry: Entry, verb: str = "") -> bool:
        """Whether the user named this note, and used the verb if there is one."""
        names = [" ".join(_words(name)) for name in (entry.id.rpartition("/")[2], entry.title)]
        prompts = (f" {' '.join(_words(prompt))} " for prompt in self.heard)
        return self.is_user or any(
            f" {verb}" in prompt and any(f" {name} " in prompt for name in names if name)
            for prompt in prompts
        )

    def _prompts(self) -> list[str]:
        return [redact(clean(prompt)) for prompt in self.heard]


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def _forms(sentence: str) -> list[tuple[str, ...]]:
    words = _words(sentence)
    forms = [words]
    while forms[-1] and forms[-1][0] in _LEAD_IN:
        forms.append(forms[-1][1:])
    if lead := _ASKS_TO_REMEMBER.match(sentence):
        forms.append(_words(sentence[lead.end() :]))
    return forms
