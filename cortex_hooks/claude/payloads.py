"""Hook input and output, as JSON. No field can be relied on to be there, or to have its type."""

import json
from typing import Any

Json = dict[str, Any]


def parse(body: bytes) -> Json:
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}


def text(fields: object, key: str, *, as_is: bool = False) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    if not isinstance(value, str):
        return ""
    return value if as_is else value.encode(errors="replace").decode().replace("\0", "")


def table(fields: Json, key: str) -> Json:
    return value if isinstance(value := fields.get(key), dict) else {}


def with_context(event: str, context: str, output: Json | None = None) -> Json:
    output = output or {}
    own = table(output, "hookSpecificOutput") | {
        "hookEventName": event,
        "additionalContext": context,
    }
    return output | {"hookSpecificOutput": own} if context else output
