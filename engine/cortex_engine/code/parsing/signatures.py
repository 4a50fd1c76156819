"""Whether a call that fitted one signature still fits another. Pure functions."""

import re
from typing import NamedTuple

from cortex_engine.code.facts import FUNCTIONS, TYPES, Symbol
from cortex_engine.code.languages import Language
from cortex_engine.code.parsing.chains import split

_PRIVATE = re.compile(r"\b(?:private|fileprivate)\b")
_RECEIVER = re.compile(r"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)(?::.*)?|void")


class Parameter(NamedTuple):
    name: str
    type: str
    is_optional: bool
    gathers: str  # "*" for any number more, "**" for any keywords
    by_position: bool
    by_name: bool


def is_public(symbol: Symbol, language: Language) -> bool:
    name, lead = symbol.name, symbol.signature.partition(symbol.name)[0]
    if language.name == "go":
        return name[:1].isupper()
    if language.name == "rust":
        return lead.startswith("pub ")
    if language.name in ("c", "cpp") and symbol.kind == "function" and "static " in lead:
        return False
    is_special = name.startswith("__") and name.endswith("__")
    return is_special or not (name.startswith(("_", "#")) or _PRIVATE.search(lead))


def faults(old: Symbol, new: Symbol, language: Language) -> list[str]:
    if is_public(old, language) and not is_public(new, language):
        return ["no longer public"]
    if old.signature.startswith("export ") and not new.signature.startswith("export "):
        return ["no longer exported"]
    if "variable" in (old.kind, new.kind) or (old.kind in TYPES and new.kind in TYPES):
        return []
    if (old.kind in FUNCTIONS, old.kind == "property") != (
        new.kind in FUNCTIONS,
        new.kind == "property",
    ):
        return [f"was a {old.kind}, is a {new.kind}"]
    (before, old_result), (after, result) = _parse(old, language), _parse(new, language)
    is_typed = language.name not in ("python", "ruby")  # there, types bind no caller
    found = _misfits(before, after, is_typed=is_typed)
    if is_typed and old_result and result and old_result != result:
        found.append(f"returns {result}, not {old_result}")
    was_async, is_async = (
        bool(re.search(r"\b(?:async|suspend)\b", s.signature)) for s in (old, new)
    )
    return found + ["is async now" if is_async else "is no longer async"] * (was_async != is_async)


def overrides(own: Symbol, inherited: Symbol, language: Language) -> bool:
    """Whether it replaces the method of that name, in a language that also has overloads."""
    ours, theirs = _parse(own, language)[0], _parse(inherited, language)[0]
    if re.search(r"(?i)\boverride\b", f"{own.marks} {own.signature}"):
        return len(ours) == len(theirs)
    shapes = (
        [(p.type, p.name * (language.name == "swift")) for p in side] for side in (ours, theirs)
    )
    return next(shapes) == next(shapes)


def _misfits(before: list[Parameter], after: list[Parameter], *, is_typed: bool) -> list[str]:
    found, matched = [], set()
    gathers = {one.gathers for one in after}
    places = [one for one in after if one.by_position and not one.gathers]
    named = {one.name: one for one in after if one.by_name and not one.gathers}
    for position, old in enumerate(before):
        if old.gathers:
            found += [f"no longer takes {old.gathers}{old.name}"] * (old.gathers not in gathers)
            continue
        in_place = places[position] if old.by_position and position < len(places) else None
        new = named.get(old.name) or in_place if old.by_name else in_place
        if not new:
            is_gathered = ("*" in gathers or not old.by_position) and (
                "**" in gathers or not old.by_name
            )
            found += [f"`{old.name}` removed"] * (not is_gathered)
            continue
        matched.add(new)
        if old.by_name and new.name != old.name:
            is_renamed = all(new.name != other.name for other in before)
            found.append(
                f"`{old.name}` " + (f"renamed to `{new.name}`" if is_renamed else "removed")
            )
        elif old.by_position and new != in_place:
            found.append(
                f"`{old.name}` " + ("moved" if new.by_position else "must be given by name")
            )
        elif old.by_name and not new.by_name:
            found.append(f"`{old.name}` can no longer be given by name")
        elif old.is_optional and not new.is_optional:
            found.append(f"`{old.name}` is required now")
        elif (
            is_typed
            and old.type
            and new.type
            and old.type != new.type
            and old.type not in split(new.type, "|")
        ):
            found.append(f"`{old.name}` is {new.type}, not {old.type}")
    required = (one for one in after if not (one.is_optional or one.gathers or one in matched))
    return found + [f"new required `{one.name}`" for one in required]


def _parse(symbol: Symbol, language: Language) -> tuple[list[Parameter], str]:
    """The parameters and the type of the result."""
    rest = re.split(
        rf"(?<![\w$]){re.escape(symbol.name)}(?=\s*[(<\[=]|$)", symbol.signature, maxsplit=1
    )[-1]
    listed = re.match(r"[^(<\[]*(?:[<\[].*?[>\]])?\s*\((.*)", rest)
    if not listed:
        return [], ""
    depth, end = 1, 0
    for bracket in re.finditer(r""""[^"]*"|'[^']*'(?!\w)|[()]""", listed[1]):
        depth, end = depth + (bracket[0] == "(") - (bracket[0] == ")"), bracket.start()
        if depth == 0:
            break
    parameters: list[Parameter] = []
    by_position = True
    for n, written in enumerate(filter(None, split(listed[1][:end], ","))):
        if written == "/":
            parameters = [one._replace(by_name=False) for one in parameters]
        elif written != "*" and (n or not _RECEIVER.fullmatch(written)):
            parameters += _parameters(written, language, by_position)
        by_position &= not (written.startswith("*") and language.name == "python")
    if language.name == "go":  # in `a, b int`, both are ints
        for n in reversed(range(len(parameters) - 1)):
            parameters[n] = parameters[n]._replace(
                type=parameters[n].type or parameters[n + 1].type
            )
    written = rest[listed.start(1) + end + 1 :]
    result = re.sub(r"^\s*(?::|->)|=>.*|\b(?:where|throws)\b.*|=.*", "", written).strip()
    if language.type_first and language.name != "php":
        result = symbol.returns.replace(".<>", "").replace(".[*]", "[]").strip("?")
    return parameters, result


def _parameters(written: str, language: Language, by_position: bool) -> list[Parameter]:
    if language.name == "dart" and written[0] in "{[":
        inner = [
            p
            for part in filter(None, split(written[1:-1], ","))
            for p in _parameters(part.removeprefix("required "), language, written[0] == "[")
        ]
        required = set(re.findall(r"required [^,]*?(\w+)\s*(?:,|}$)", written))
        return [
            p._replace(is_optional=p.name not in required, by_name=not p.by_position) for p in inner
        ]
    declared, *default = re.split(r"(?<![=!<>])=(?![=>])", written, maxsplit=1)
    stars = re.match(r"\*{0,2}", declared)[0] if language.name in ("python", "ruby") else ""  # type: ignore[index]
    gathers = stars or "*" * bool(re.search(r"\.\.\.|\b(?:vararg|params) ", declared))
    declared = re.sub(
        r"\.\.\.|\b(?:final|mut|private|public|protected|readonly|va[lr]) ",
        "",
        declared[len(stars) :],
    ).strip()
    if language.type_first:
        kind, name = re.fullmatch(r"(.*?)([\w$.]*)(?:\[\])?", declared, re.S).groups()  # type: ignore[union-attr]
    else:
        name, _, kind = declared.partition(" " if language.name == "go" else ":")
    if language.name == "ruby":  # `key:` and `key: default`
        is_keyword = ":" in declared
        return [
            Parameter(
                name,
                "",
                bool(default or kind.strip() or name[:1] == "&"),
                gathers,
                not is_keyword,
                is_keyword,
            )
        ]
    name = name.split()[0] if language.name == "swift" else name.strip()
    is_optional = bool(default) or name.endswith("?")
    return [
        Parameter(
            name.rstrip("?"),
            kind.strip(),
            is_optional,
            gathers,
            by_position,
            language.named_arguments,
        )
    ]
