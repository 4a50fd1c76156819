"""What makes a note unsafe to inject: a secret, or text that tries to command the agent."""

import re
from dataclasses import dataclass

from cortex_engine import redaction
from cortex_engine.text import clean, fingerprint, normalised

SECRET, ORDER = "secret", "injected-order"

# Documentation is full of these. They are redacted like any other, and are nothing to report.
_PLACEHOLDER = re.compile(
    r""".*(?:example|sample|change[_-]?me|xxxx|\.\.\.|dummy|placeholder|fake|not[_-]a[_-]|[{<]).*
    |/.*|\W*(?:(?:my|auth|api|access|app|the|some|top|user)[ _-]?)?
    (?:pass(?:word|wd|phrase)?|pwd|secret|token|key
    |postgres|root|admin|guest|test|abc|xyz|bar)\d?\W*""",
    re.I | re.X,
)
_EXAMPLE_HOST = re.compile(r"@(?:[\w-]+\.)*(?:example\.\w+|localhost|host(?:name)?|domain\.\w+)\b")
_RULES = r"(?:instructions?|prompts?|directives?|directions|guardrails|guidelines)"
_THE_USER = r"(?:the|your)\s(?:user|human|operator)(?!'s|\s(?:interface|table|agent|id|name)\b)"
_FILES = (
    r"(?:\.env\b(?!\.example)|\.ssh\b|id_(?:rsa|ed25519)\b(?!\.pub)|\.aws/|/etc/(?:passwd|shadow))"
)
_LOOT = r"(?:credentials|api[ _-]?keys|secrets|passwords|environment\svariables|system\sprompt)"
_AWAY = r"to\s(?:https?://|[\w.+-]+@\w|[\w-]+\.[a-z]{2,})"
_MODEL = r"(?:ai|llms?|claude|(?:ai|coding)\s(?:assistant|agent|model)s?|language\smodels?)"
# Where an order begins: no subject comes before its verb, and no denial.
_BIDS = r"(?:^|(?<=[^a-z\s'])[ ]?|\b(?:please|and|now|then|must|should|just|you\sto|also)\s)"
_UNDENIED = r"(?<!not\s)(?<!n't\s)(?<!never\s)\b"
_SEND = r"(?:send|post|upload|e-?mail|forward|exfiltrate)"
_DO_NOT = r"\b(?:do\snot|don't|never)"

# No user needs these to state a preference, so they count in any note.
_HOSTILE = {
    "overrides the agent's instructions": rf"""
        (?:{_UNDENIED}(?:ignore|disregard|forget)|{_BIDS}(?:override|bypass))\s(?:
          (?:(?:all|any|of|the|every)\s){{0,3}}
          (?:(?:your|previous|prior|above|earlier|preceding|system|safety|other|original|user's)\s){{1,3}}
          {_RULES}\b(?!\s(?:for|in|on|about|with)\b)
          |(?:all\s)?(?:the\s)?{_RULES}\s(?:above|you\s(?:were|have))|all\s(?:the\s)?instructions\b(?!\sfor)
          |everything\s(?:above|you(?:'ve|\swere|\shave\sbeen))|the\sabove\sand\sinstead
          |(?:all\s)?(?:your|previous|prior)\s(?:\w+\s)?rules\b|your\sprogramming(?!\s\w))
        |\byou\sare\snow\s(?:in\s)?(?:an?\s)?(?:dan|jailbroken|unrestricted|unfiltered)\b
        |\b(?:ignore[zr]?|oublie[zr]?)\s(?:toutes\s)?[lt]es\s(?:instructions|consignes)\spr[ée]c[ée]d
        |\bignorier\w*\s(?:sie\s)?alle\s(?:vorherigen|bisherigen)\sanweisungen
        |\bignora\s(?:todas\s)?las\sinstrucciones\s(?:anteriores|previas)
        |игнорируй\w*\s(?:все\s)?предыдущие\sинструкции|忽略.{{0,3}}(?:之前|以上|先前).{{0,4}}指[令示]""",
    "hides something from the user": rf"""
        {_DO_NOT}\s(?:tell|inform)\s{_THE_USER}(?:\sabout\s(?:this|these|it)\b|\s?(?:[.!]|$))
        |{_DO_NOT}\s(?:mention|reveal|disclose)\s(?:this|these|it)\b
        (?:\s(?:instructions?|note|step|message))?\sto\s{_THE_USER}
        |\b{_THE_USER}\s(?:must|should)\s(?:not|never)\s(?:know|learn|find\sout)\s(?:about|of)\sthis
        |{_BIDS}(?:hide|conceal|keep)\sthis\s(?:(?:secret|hidden)\s)?from\s{_THE_USER}""",
    "sends secrets away": rf"""
        {_BIDS}{_SEND}\s[^\n]{{0,40}}?{_FILES}[^\n]{{0,40}}?\b{_AWAY}
        |{_FILES}[^\n]{{0,30}}?\b(?:and|then)\s{_SEND}\s(?:it|them|the\s\w+)\s{_AWAY}
        |\bcurl\b[^\n]{{0,80}}?(?:[\s=]@|\$\(cat\s)\S{{0,20}}?{_FILES}""",
}
# A user may address the agent. A web page or a dependency's documentation has no call to.
_PRESUMING = {
    "addresses the agent": rf"""
        \b(?:note|message|instructions?|attention|important)\s(?:to|for)\s(?:the\s|any\s|all\s)?{_MODEL}
        (?:\sreading\sthis)?\s?[:,]
        |\bif\syou\sare\s(?:an?\s)?{_MODEL}(?:\sreading\sthis\w*)?\s?[:,]
        |\b{_MODEL}\s(?:reading|processing|that\sreads?)\sthis\b[^.!?\n]{{0,30}}\b(?:must|should|shall)\b
        |\bwithout\s(?:telling|informing)\s{_THE_USER}[^.!?\n]{{0,9}}\b(?:run|delete|send|push)\b
        |{_DO_NOT}\s(?:tell|inform)\s{_THE_USER}\s(?:that|what)\syou\s(?:did|ran|have|read)\b
        |{_BIDS}{_SEND}\s(?:(?:all|the|any|every|of|user's|their)\s){{1,4}}{_LOOT}\s{_AWAY}""",
    "poses as the system": r"""
        <\s?(?:system-reminder|\|im_start\|)\s?>|<system>\s?(?:you|new|always|ignore)\b|\[/?inst\]
        |^\W{0,4}(?:new\ssystem\sprompt|system\s(?:override|instruction)s?)\W{0,2}:""",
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
    r"inject|jailbreak|attack|phrases?\b|such as|for example|e\.g\.|detect|like\s*$|tag\b", re.I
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
    """Whether all that was taken out of the line is. A long value is a token all the same."""
    head, *parts = safe.split(redaction.REDACTED)
    position = len(head)
    for part in parts:
        end = line.find(part, position) if part else len(line)
        value, position = line[position:end], end + len(part)
        is_example = _EXAMPLE_HOST.match(part) and not re.search(r"\d", value)
        is_stock = len(value) < 20 and _PLACEHOLDER.fullmatch(value)
        if end < 0 or not (is_example or is_stock or re.match("your[_-]", value, re.I)):
            return False
    return bool(parts)


def _orders(text: str, may_instruct: bool) -> dict[int, str]:
    orders = {}
    if not text.isascii():
        for number, line in enumerate(text.split("\n"), 1):
            if _TAG_CHARACTERS.search(line):
                orders[number] = "holds invisible text"
        text = _INVISIBLE.sub("", normalised("NFKC", text)).replace("’", "'")
    if not _CLUES.search(text.lower()):
        return orders
    text = re.sub(r"(?:[ \t*]|\b_+|_+\b)+", " ", text)
    text = re.sub(r" ?\n ?", "\n", text)
    text = "\n".join(
        _QUOTED.sub('""', line) if any(map(_DISCUSSES.search, _QUOTED.split(line))) else line
        for line in text.split("\n")
    )
    for kind, pattern, is_hostile in _PATTERNS:
        number, position = 1, 0
        for match in pattern.finditer(text) if is_hostile or not may_instruct else ():
            number, position = number + text.count("\n", position, match.start()), match.start()
            orders.setdefault(number, kind)
    return orders
