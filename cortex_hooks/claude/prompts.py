"""What is in the text of a UserPromptSubmit: a request, a command, a paste, or no prompt at all."""

import re
from dataclasses import dataclass

_COMMAND = re.compile(r"/([\w.:-]+)(?:\s+|\Z)")
_PASTE = re.compile(r'<pasted_content( id="[^"]{0,40}")>(.*?)(?:</pasted_content\1>|\Z)', re.S)
_NOT_TYPED = re.compile(r"\s*<(?:task-notification|teammate-message|channel)[\s>]")
# What a client, an editor or Cortex adds to a prompt, and what a user has quoted of that.
_MARKUP = re.compile(
    r"<(note(?= id=)|(?:cortex|system|ide|user-prompt|local)[_-][a-z_-]{1,30})"
    r"(?: [^<>]{0,400})?>.*?(?:</\1>|\Z)",
    re.S,
)


@dataclass(frozen=True)
class Prompt:
    command: str  # without its slash; empty for ordinary text
    request: str  # with what was pasted
    typed: str  # without it

    @property
    def ours(self) -> str:
        """The name of the command, if it is one of Cortex's."""
        return self.command.removeprefix("cortex:") if self.command.startswith("cortex:") else ""


def parse(text: str) -> Prompt | None:
    """None for what the client submits by itself, such as the news that a task has ended."""
    if _NOT_TYPED.match(text):
        return None
    command = _COMMAND.match(text)
    text = text[command.end() :] if command else text
    return Prompt(
        command[1] if command else "",
        _PASTE.sub(r"\2", text).strip(),
        _PASTE.sub("\n", text).strip(),
    )


def without_markup(text: str) -> str:
    return _MARKUP.sub("\n", text).strip()
