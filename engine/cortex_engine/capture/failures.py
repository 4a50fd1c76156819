"""A command that failed and what then worked, when the one evidently explains the other.

A failure that was mended by editing files is ordinary work, and is in the history already.
"""

import itertools
import re
import shlex
from dataclasses import dataclass, field
from typing import NamedTuple

from cortex_engine.index.terms import terms
from cortex_engine.redaction import redact
from cortex_engine.text import clean, clip, one_line

_MOST_STEPS = 2  # commands between a failure and its repeat
_PATIENCE = 6  # commands after which a failure is given up on
_LONGEST_COMMAND = 300  # characters

_LOOKS = re.compile(
    r"(?:cat|ls|ll|rg|grep|find|fd|sed|awk|head|tail|wc|echo|printf|pwd|cd|which|type|command|env"
    r"|printenv|test|\[|diff|jq|tree|stat|file|ps|lsof|sleep|curl|true|date|whoami|cortex)(?: |$)"
    r"|git (?:log|diff|show|status|branch|blame|grep|ls-files|rev-parse|remote)\b"
    r"|(?:docker|docker compose|kubectl|pip|npm|helm) (?:ps|logs|get|list|ls|show|describe)\b"
    r"|\S+ (?:--version|--help|-h)$"
)
# They change the work or undo it, and are no part of a way out that would hold next time.
_EDITS = re.compile(
    r"\bsed -i|\bperl -\w*i|(?<![\d&])> ?(?!/dev/|&)|\btee |--(?:fix|write)\b|\b(?:fmt|format)\b"
    r"|\bgit (?:stash|checkout|restore|reset|revert|rebase|merge|pull|add|commit|apply|switch)\b"
    r"|\brm (?!.*(?:node_modules|cache|\.next|dist|build|target|\.lock))|down -v|\b(?:drop|flush)"
    r"|\b(?:kill|pkill|touch|mkdir|mv)\b|\b(?:uv|pnpm|yarn|cargo|poetry) add\b|\bgo (?:get|mod)\b"
)
_LAUNCHERS = frozenset(
    """python python3 py uv uvx poetry pipenv hatch run exec npx npm pnpm yarn bun bunx bundle sh
    bash node tsx ts-node pip pip3 -m""".split()  # noqa: SIM905
)
# Success by not looking.
_HIDES = re.compile(
    r"\|\|?|;|2>/dev/null|-k|-t|-run|-x|--(?:no-verify|force\S*|deselect|ignore\S*|skip\S*|dry-run|help"
    r"|version|fix|write|update\S*|collect-only|insecure|passWithNoTests|grep|no-run)(?:=.*)?|-[fu]"
    r"|\w*(?:SKIP|HUSKY|UNAUTHORIZED|VERIFY|INSECURE)\w*=.*|.*::.*|-i"
)
_IN_THE_CODE = re.compile(
    r"(?i:\bassert|\bexpected\b.*\b(?:got|received|to )|conflict\b)|^(?:--- )?FAIL(?:ED)?:? \S"
    r"|\b(?:Syntax|Name|Type|Attribute|Key|Index|Value|Reference|Indentation)Error\b"
    r"|error TS\d|error\[E\d|^\S+\.\w+:\d+:\d*:? ",
    re.M,
)
_SLIP = re.compile(
    r"(?i)unknown (?:flag|option|command|revision)|unrecognized|unexpected argument|did you mean"
    r"|invalid (?:option|choice)|^usage:|pathspec|no upstream branch|nothing (?:added )?to commit",
    re.M,
)
_PASSING = re.compile(r"(?i)timed? ?out|\b(?:429|50[234])\b|temporar|try again|connection reset")
_TELLING = re.compile(
    r"(?i)error|exception|fatal|panic|denied|refused|cannot|can't|could not|couldn't|unable"
    r"|not found|no such|missing|invalid|requires|failed to|not set|undefined|unauthori[sz]ed"
)
_EMPTY = re.compile(
    r"(?i)exit (?:code|status)|traceback \(|at |file \"|raise |make(?:\[\d+\])?: \*\*\*|[\W\d]*$"
    r"|.*(?:ELIFECYCLE|complete log of this run|short test summary)|=* ?\d+ (?:errors?|failed)"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class Remedy(NamedTuple):
    failed: str
    error: str
    first: list[str]  # what was run before it was tried again
    worked: str

    @property
    def title(self) -> str:
        return f"{_code(clip(self.failed, 14))} fails: {clip(self.error, 22)}"

    @property
    def body(self) -> str:
        after = f" after {' and '.join(map(_code, self.first))}" if self.first else ""
        how = "It worked" if self.worked == self.failed else f"{_code(self.worked)} worked"
        return f"{_code(self.failed)} failed with {_code(self.error)}. {how}{after}."


@dataclass
class Failure:
    command: str
    error: str
    is_in_the_code: bool
    steps: list[str] = field(default_factory=list)
    waited: int = 0


def error_line(output: str) -> str:
    """The line that says most about what went wrong, without secrets."""
    text = redact(clean(_COLOUR.sub("", output[:6000] + "\n" + output[6000:][-6000:])))
    lines = [one_line(line).removeprefix("E ") for line in text.splitlines()]
    lines = [line for line in lines if not _EMPTY.match(line)]
    telling = [line for line in lines if _TELLING.search(line)] or lines or [""]
    # A traceback ends with its cause; other programs begin with it.
    best = telling[-1 if "Traceback" in text else 0]
    if len(terms(best)) < 4 and best in lines:
        best = " ".join(lines[lines.index(best) :][:2])
    return clip(best, 45)


def failed(waiting: list[Failure], command: str, output: str) -> list[Remedy]:
    """A repeat that gets as far as failing in the code has got past the earlier error."""
    command, error = _plain(command), error_line(output)
    is_in_the_code = bool(_IN_THE_CODE.search(output))
    if is_in_the_code and any(not old.is_in_the_code for old in waiting):
        found = worked(waiting, command, is_step=False)
    else:
        found = []
    waiting[:] = [old for old in waiting[-3:] if old.command != command]
    is_slip = _SLIP.search(output) or _PASSING.search(error) or _is_looking(command)
    if command and len(terms(error)) >= 2 and not is_slip:
        waiting.append(Failure(command, error, is_in_the_code))
    return found


def worked(waiting: list[Failure], command: str, *, is_step: bool = True) -> list[Remedy]:
    """The remedy that this command completes, if any. Settled failures leave `waiting`."""
    if not (command := _plain(command)):  # a script, which may have done anything
        waiting.clear()
    for failure in waiting:
        is_repeat = _words(command) == _words(failure.command)
        if is_repeat or _is_variant(failure, command):
            waiting.clear()
            steps = failure.steps
            if (is_repeat and (failure.is_in_the_code or not steps)) or len(steps) > _MOST_STEPS:
                return []
            return [Remedy(failure.command, failure.error, steps, command)]
        failure.waited += 1
        failure.steps += [command] * (is_step and not _is_looking(command))
    waiting[:] = [one for one in waiting if one.waited < _PATIENCE and not _EDITS.search(command)]
    return []


def is_same_error(one: str, other: str) -> bool:
    """Whatever the numbers in them: ports, process ids and times vary."""
    ours, theirs = ({t for t in terms(side) if not re.search(r"\d", t)} for side in (one, other))
    return len(ours & theirs) >= max(0.85 * max(len(ours), len(theirs)), 2)


def _is_variant(failure: Failure, command: str) -> bool:
    """The same job, started in another way: with a flag, a variable, a runner or a folder."""
    old, new = _words(failure.command), _words(command)
    added = [word for word in new if word not in old]
    values = {
        word for before, word in itertools.pairwise(old) if before[0] == "-" and before != "-m"
    }
    job = [
        w for w in old if w not in _LAUNCHERS and w not in values and w[0] != "-" and "=" not in w
    ]
    lost = [word for word in old if word not in new and word not in _LAUNCHERS | values]
    names = {word.rpartition("/")[2] for word in new}
    lost = [word for word in lost if word not in names and "=" not in word]
    is_missing = "not found" in failure.error.lower()
    if any(
        w not in failure.error or not (w[0] == "-" or (w == old[0] and is_missing)) for w in lost
    ):
        return False
    if not added or not set(job) & {*new, *names} or any(map(_HIDES.fullmatch, added)):
        return False
    if old[0] == "git" and "-n" in added:
        return False
    # What follows the old command's last word, and is no flag or its value, narrows the job.
    tail = new[
        max(n for n, word in enumerate(new) if word in old or word.rpartition("/")[2] in old) :
    ]
    if any(w[0] != "-" and before[0] != "-" for before, w in itertools.pairwise(tail)):
        return False
    return not failure.is_in_the_code or any(re.match(r"[A-Z_]+=", word) for word in added)


def _is_looking(command: str) -> bool:
    return all(_LOOKS.match(part.strip()) for part in re.split(r"&&|;", command) if part.strip())


def _plain(command: str) -> str:
    if "\n" in command.strip() or len(command) > _LONGEST_COMMAND:
        return ""
    return one_line(redact(clean(command)).replace(" 2>&1", ""))


def _words(command: str) -> list[str]:
    try:
        return [word for word in shlex.split(command) if word]
    except ValueError:
        return command.split()


def _code(text: str) -> str:
    return "`" + text.replace("`", "'") + "`"
