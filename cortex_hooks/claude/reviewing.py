"""What is wrong with the memory, as one folder sees it."""

from typing import Any

from cortex_engine.memory.anchors import CHANGED, GONE
from cortex_hooks.claude.session import Session


def review(session: Session) -> dict[str, Any]:
    entries = [
        e.seen_from(session.view.scopes)
        for e in session.engine.index.in_scopes(session.view.scopes)
    ]
    findings = [
        {
            "check": "stale-anchor",
            "severity": "warning" if state == GONE else "info",
            "notes": [entry.id],
            "detail": f"{anchor.target} {'is gone' if state == GONE else 'has changed'}",
            "remedy": f"Correct the note, or run `cortex confirm {entry.id}`.",
        }
        for entry in entries
        if entry.is_current
        for anchor, state in session.anchors.states(entry)
        if state in (CHANGED, GONE)
    ]
    return {"findings": findings}
