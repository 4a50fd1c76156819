"""Rows of the vault as lines of text, for commands and tools alike."""

from collections.abc import Mapping
from typing import Any

Row = Mapping[str, Any]


def note(row: Row) -> str:
    """With whatever else the row says of it."""
    if "target" in row:
        return f"{row['id']} -> {row['target']}" + (
            f"  (did it mean {row['likely']}?)" if row["likely"] else ""
        )
    more = [f"{row['links']} links"] if "links" in row else []
    more += [row["why"], *["linked"] * row["linked"]] if "why" in row else []
    return f"{row['id']}  {row['title']}" + f"  ({', '.join(more)})" * bool(more)


def entry(row: Row) -> str:
    lead = " ".join(filter(None, [row["date"], row["time"], row.get("agent")]))
    return f"{lead}  {row['text']}".replace("\n", "\n  ")


def task(row: Row) -> str:
    facts = [row["id"], *[f"due {row['due']}"] * bool(row["due"])]
    return f"[{' ' if row['is_open'] else 'x'}] {row['title']}  ({', '.join(facts)})"


def fact(row: Row) -> str:
    period = f"{row['valid_from']} to {row['valid_to'] or 'now':<10}"
    return f"{period}  {row['subject']} · {row['relation']} · {row['object']}"


def entity(row: Row) -> str:
    return f"{row['name']}  (facts: {row['facts']}{', ' + row['id'] if row['id'] else ''})"


def proposals(row: Row) -> str:
    return " ".join([*(f"[[{link}]]" for link in row["links"]), *(f"#{t}" for t in row["tags"])])


def review(report: Row) -> list[str]:
    return [
        score(report),
        *(f"{finding(f)}: {f['detail']}. {f['remedy']}" for f in report["findings"]),
    ]


def score(report: Row) -> str:
    counts = [f"{report[name]} {name}" for name in ("critical", "warning", "info") if report[name]]
    return f"Score {report['score']} of 100. " + (
        f"Findings: {', '.join(counts)}." if counts else "Nothing is wrong."
    )


def finding(row: Row) -> str:
    more = [f"and {len(row['notes']) - 3:,} more"] * (len(row["notes"]) > 3)
    return f"{row['severity']} {row['check']} {', '.join([*row['notes'][:3], *more])}".strip()
