"""Remove secrets and `<private>` spans from text before it is stored, shown or logged."""

import functools
import importlib
import re

REDACTED = "[redacted]"

# An unclosed span or key block runs to the end of the text: too much is removed, never too little.
_PRIVATE = re.compile(r"<private(?:\s[^<>]{0,200})?>|</private\s*>", re.I)
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z0-9 ]+-----|\Z)",
    re.S,
)
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,200}:)(?![$<{*\[])[^\s/]{1,200}(?=@)")
_AUTHORIZATION = re.compile(r"(\b(?:Bearer|Basic) +)(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{16,}=*")
_ASSIGNMENT = re.compile(
    r"""(?P<lead>(?:(?P<password>passw(?:or)?d|passphrase|_pwd?|_pass)
           |secret|token|credentials?|(?:api|access|private|secret|signing|encryption)[_ -]?key)
         (?:_[A-Z]{1,12})?["'`]?(?:[ \t]{0,3}(?P<sign>:=|=>|[=:])[ \t]{0,3}|[ ]is[ ]|[ ]))
       (?:(?P<quote>["'`])(?P<quoted>[^"'`\n]{4,400})(?P=quote)|(?P<bare>[^\s"'`,;]{6,}))""",
    re.I | re.X,
)
# Values that point at a secret, or are code, and are not one.
_REFERENCE = re.compile(
    r"""[$<{\[%*~/].* | \.{1,2}/.* | \w+://.* | [A-Za-z_][\w.]*[(\[].* | \d{4}-\d\d-\d\d.*
      | [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\W? | [A-Za-z_]+(?:[./][A-Za-z_-]+\d?)+\W?""",
    re.X,
)
# Prefixes that detect-secrets 1.5 does not know.
_NEWER_TOKENS = (
    r"\bsk-(?:ant|proj|or)-[\w-]{20,}|\bsk-[A-Za-z0-9]{32,}|\bgithub_pat_\w{30,}"
    r"|\bAIza[\w-]{35}|\b(?:hf|npm|whsec|[sr]k_test)_[A-Za-z0-9]{24,}"
)
# Those of its detectors that know a token by its shape. The others flag ordinary prose and hashes.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
_LONG_WORD = re.compile(r"\S{20,}")


def redact(text: str) -> str:
    text = _KEY_BLOCK.sub(REDACTED, without_private(text))
    text = _URL_PASSWORD.sub(rf"\1{REDACTED}", text)
    text = _AUTHORIZATION.sub(rf"\1{REDACTED}", text)
    text = _LONG_WORD.sub(_without_tokens, text)
    return _ASSIGNMENT.sub(_without_value, text)


def without_private(text: str) -> str:
    kept, depth, start = [], 0, 0
    for tag in _PRIVATE.finditer(text):
        if depth == 0:
            kept.append(text[start : tag.start()])
        depth = max(depth - 1, 0) if tag[0].startswith("</") else depth + 1
        start = tag.end()
    return "".join(kept) + ("" if depth else text[start:])


def _without_value(match: re.Match[str]) -> str:
    value = match["quoted"] or match["bare"].rstrip(".")
    mixed = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    if _REFERENCE.fullmatch(value):
        secret = False
    elif not match["password"]:
        secret = (mixed or bool(match["sign"] and value.isalpha() and len(value) >= 24)) and (
            len(value) >= (12 if match["sign"] else 20) and " " not in value
        )
    elif match["sign"]:
        secret = mixed or bool(match["quote"]) or match["sign"] != ":" or value.isdigit()
    else:
        secret = match["lead"].endswith(" is ") and (mixed or bool(match["quote"]))
    return match[0].replace(value, REDACTED) if secret else match[0]


def _without_tokens(match: re.Match[str]) -> str:
    word = match[0]
    if not re.search(r"\d|[A-Z].*[A-Z]", word[:400]):
        return word
    for pattern in _token_patterns():
        word = pattern.sub(REDACTED, word)
    return word


@functools.cache
def _token_patterns() -> list[re.Pattern[str]]:
    """Loaded on first need: detect-secrets takes a quarter of a second to import."""
    known = [
        pattern
        for module, name in _DETECTORS.items()
        for pattern in getattr(
            importlib.import_module(f"detect_secrets.plugins.{module}"), name
        ).denylist
    ]
    # Some of its patterns stop short of the end of the token, or start inside a longer word.
    return [
        re.compile(rf"(?<![A-Za-z0-9])(?:{pattern.pattern})[\w-]*", pattern.flags)
        for pattern in [*known, re.compile(_NEWER_TOKENS)]
    ]
