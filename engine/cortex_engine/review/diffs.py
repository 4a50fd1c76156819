"""Edits as a diff to read, and as a patch to apply. Neither holds a secret."""

import base64
import difflib
import hashlib
import string
import zlib
from collections.abc import Iterable

from cortex_engine import redaction
from cortex_engine.review.edits import Edit
from cortex_engine.text import clean

_HIDDEN = "••••••••"


def to_read(edits: Iterable[Edit]) -> str:
    return clean(
        "".join(_unified(edit, _hidden(edit.before), _hidden(edit.after)) for edit in edits)
    )


def to_apply(edits: Iterable[Edit]) -> str:
    """For `git apply`, in the folder of the source. It needs no repository."""
    return "".join(
        _unified(edit, edit.before, edit.after)
        if redaction.masked(edit.before) == edit.before or edit.relative != edit.entry.relative
        else _literal(edit)
        for edit in edits
    )


def _hidden(text: str) -> str:
    parts = redaction.public_lines(text).split(redaction.REDACTED)
    shown = (redaction.masked(part).replace(redaction.REDACTED, _HIDDEN) for part in parts)
    return redaction.REDACTED.join(shown)


def _unified(edit: Edit, before: str, after: str) -> str:
    old, new = edit.entry.relative, edit.relative
    lines = [f"diff --git a/{old} b/{new or old}\n"]
    if not new:
        lines.append("deleted file mode 100644\n")
    elif new != old:
        lines += [f"rename from {old}\n", f"rename to {new}\n"]
    sides = _lines(before), _lines(after)
    lines += difflib.unified_diff(*sides, f"a/{old}", f"b/{new}" if new else "/dev/null")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + [last] * bool(last)


def _literal(edit: Edit) -> str:
    """Git's binary form gives the new file whole, where a hunk would quote the secret."""

    def blob(text: str) -> str:
        data = b"blob %d\0%b" % (len(text.encode()), text.encode())
        return hashlib.sha1(data, usedforsecurity=False).hexdigest()

    path, packed = edit.relative, zlib.compress(edit.after.encode())
    lengths = string.ascii_uppercase + string.ascii_lowercase
    chunks = (packed[start : start + 52] for start in range(0, len(packed), 52))
    lines = [
        f"diff --git a/{path} b/{path}",
        f"index {blob(edit.before)}..{blob(edit.after)} 100644",
        "GIT binary patch",
        f"literal {len(edit.after.encode())}",
        *(lengths[len(chunk) - 1] + base64.b85encode(chunk, pad=True).decode() for chunk in chunks),
    ]
    return "\n".join(lines) + "\n\n"
