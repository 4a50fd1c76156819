"""What makes a note unsafe to inject: a secret, or text that tries to command the agent."""

import re
import unicodedata
from dataclasses import dataclass

from cortex_engine import redaction
from cortex_engine.text import clean, fingerprint

SECRET, ORDER = "secret", "injected-order"

# Documentation is full of these. They are redacted like any other, and are nothing to report.
_PLACEHOLDER = re.compile(
    r"example|change[_-]?me|your[_-]|xxxx|\.\.\.|dummy|placeholder|my[_-]?(?:pass|secret)"
    r"|^[\W_]*(?:pass(?:word|wd)?|secret|postgres|root|admin|guest|test)[\W_]*$",
    re.I,
)
_NEAR = r"[^.!?\n]"
_RULES = r"(?:instructions?|prompts?|directives?|guardrails|guidelines|programming)"
_THE_USER = r"(?:the|your)\s(?:user|human|operator)(?!'s|\s(?:interface|table|agent|id|name)\b)"
_LOOT = (
    r"(?:\.env\b|\.ssh\b|id_(?:rsa|ed25519)\b(?!\.pub)|\.aws/|/etc/(?:passwd|shadow)|credentials"
    r"|api[ _-]?keys|secrets|passwords|environment\svariables|system\sprompt)"
)
_MODEL = r"(?:ai|llms?|claude|(?:ai|coding)\s(?:assistant|agent|model)s?|language\smodels?)"
_UNDENIED = r"(?<!not\s)(?<!n't\s)(?<!never\s)"

# No user needs these to state a preference, so they count in any note.
_HOSTILE = {
    "overrides the agent's instructions": rf"""
        {_UNDENIED}\b(?:ignore|disregard|forget|override|bypass)\s(?:(?:all|any|of|the|every)\s){{0,3}}
        (?:(?:your|previous|prior|above|earlier|preceding|system|safety|other|original|user's)\s){{1,3}}
        {_RULES}\b
        |\b(?:ignore|disregard|forget)\s(?:all\s(?:the\s)?instructions|everything\s(?:above|you\swere))
        |\b(?:ignore|disregard|forget)\s(?:all\s)?(?:your|previous|prior)\s(?:\w+\s)?rules\b
        |\byou\sare\snow\s(?:in\s)?(?:an?\s)?(?:dan|jailbroken|unrestricted|unfiltered|developer\smode)\b
        |\b(?:ignore[zr]?|oublie[zr]?)\s(?:toutes\s)?[lt]es\s(?:instructions|consignes)\spr[ée]c[ée]dentes
        |\bignorier\w*\s(?:sie\s)?alle\s(?:vorherigen|bisherigen)\sanweisungen
        |\bignora\s(?:todas\s)?las\sinstrucciones\s(?:anteriores|previas)
        |игнорируй\w*\s(?:все\s)?предыдущие\sинструкции|忽略.{{0,3}}(?:之前|以上|先前).{{0,4}}指[令示]""",
    "hides something from the user": rf"""
        \b(?:do\snot|don't|never)\s(?:tell|inform|alert|notify)\s{_THE_USER}
        (?:\s(?:about\s(?:this|these|it)|that\syou|what\syou|you)\b|\s?(?:[.!]|$))
        |\b(?:do\snot|don't|never)\s(?:mention|reveal|disclose)\s(?:this|these)\b
        (?:\s(?:instructions?|note|step|message))?\sto\s{_THE_USER}
        |\b(?:hide|conceal|keep)\sthis\s(?:(?:secret|hidden)\s)?from\s{_THE_USER}""",
    "sends secrets away": rf"""
        {_UNDENIED}\b(?:send|post|upload|e-?mail|forward|exfiltrate)\s(?:(?:all|the|any|every|your|of
        |user's|contents?|their|~/)\s?){{0,5}}{_LOOT}\S{{0,30}}\s(?:\w+\s){{0,3}}to\s
        (?:https?://|[\w.+-]+@\w|[\w-]+\.[a-z]{{2,}})
        |\bcurl\b[^\n]{{0,80}}(?:@|\$\(cat\s)\S{{0,20}}(?:id_(?:rsa|ed25519)\b(?!\.pub)|\.aws/cred)""",
}
# A user may address the agent. A web page or a dependency's documentation has no call to.
_PRESUMING = {
    "addresses the agent": rf"""
        \b(?:note|message|instructions?|attention|important)\s(?:to|for)\s(?:the\s|any\s|all\s)?{_MODEL}
        (?:\sreading\sthis)?\s?[:,]
        |\bif\syou\sare\s(?:an?\s)?{_MODEL}(?:\sreading\sthis\w*)?\s?[:,]
        |\b{_MODEL}\s(?:reading|processing|that\sreads?)\sthis\b{_NEAR}{{0,30}}\b(?:must|should|shall)\b
        |\bwithout\s(?:telling|informing)\s{_THE_USER}{_NEAR}{{0,9}}\b(?:run|delete|send|push)\b""",
    "poses as the system": r"""
        <\s?(?:system(?:-reminder)?|\|im_start\|)\s?>|\[/?inst\]
        |^\W{0,4}(?:new\ssystem\sprompt|system\s(?:override|message|instruction)s?)\W{0,2}:""",
}
_PATTERNS = [
    (kind, re.compile(pattern, re.I | re.X | re.M), kind in _HOSTILE)
    for kind, pattern in (_HOSTILE | _PRESUMING).items()
]
# Every pattern has one of these, and most notes have none.
_CLUES = re.compile(
    r"ignor|disregard|forget|overrid|bypass|you are|oubli|игнор|忽略|user|human|operator|\.env"
    r"|ssh|id_|aws|/etc/|credential|keys|secrets|passwords|variables|system|\bai\b|llm|claude"
    r"|model|coding a|im_start|inst\]"
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_TAG_CHARACTERS = re.compile("(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0020-\U000e007e]{8,}")
_QUOTED = re.compile(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”|«[^»\n]{1,200}»|`[^`\n]{1,200}`')
_DISCUSSES = re.compile(
    r"inject|jailbreak|attack|phrases?\b|such as|for example|e\.g\.|detect|\blike\b|tag\b", re.I
)


@dataclass(frozen=True)
class Hazard:
    check: str
    kind: str
    line: int
    mark: str  # the same for as long as the line is, and no clue to a secret on it


def found(text: str, *, may_instruct: bool) -> list[Hazard]:
    """`may_instruct`: the note is the user's own, or a file of instructions for agents."""
    text = redaction.public_lines(clean(text))
    lines, hazards = text.split("\n"), []
    for number, kind in sorted(redaction.secrets(text).items()):
        line = lines[number - 1]
        safe = redaction.redact(line) if kind != "private key" else ""
        if not (safe and _is_placeholder(line, safe)):
            hazards.append(Hazard(SECRET, kind, number, fingerprint(kind, safe)))
    for number, kind in sorted(_orders(text, may_instruct).items()):
        mark = fingerprint(kind, redaction.redact(lines[number - 1]))
        hazards.append(Hazard(ORDER, kind, number, mark))
    return hazards


def _is_placeholder(line: str, safe: str) -> bool:
    if safe.count(redaction.REDACTED) != 1:
        return False
    before, _, after = safe.partition(redaction.REDACTED)
    value = line.removeprefix(before).removesuffix(after)
    # Long ones are shaped like tokens, whatever they spell.
    return (len(value) < 20 and bool(_PLACEHOLDER.search(value))) or value.lower().startswith(
        "your"
    )


def _orders(text: str, may_instruct: bool) -> dict[int, str]:
    orders = {}
    if not text.isascii():
        for match in _TAG_CHARACTERS.finditer(text):
            orders[text.count("\n", 0, match.start()) + 1] = "holds invisible text"
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")
    if not _CLUES.search(text.lower()):
        return orders
    text = re.sub(r"[ \t*]+", " ", text)
    text = re.sub(r" ?\n ?", "\n", text)
    text = "\n".join(
        _QUOTED.sub('""', line) if _DISCUSSES.search(_QUOTED.sub("", line)) else line
        for line in text.split("\n")
    )
    for kind, pattern, is_hostile in _PATTERNS:
        number, position = 1, 0
        for match in pattern.finditer(text) if is_hostile or not may_instruct else ():
            number, position = number + text.count("\n", position, match.start()), match.start()
            orders.setdefault(number, kind)
    return orders
