"""Whether what is sent to an address can be overheard."""

import ipaddress
from urllib.parse import SplitResult, urlsplit

from cortex_engine.errors import InvalidInput


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError as error:
        raise InvalidInput(f"{url} is not a URL: {error}") from error


def is_safe(url: str) -> bool:
    parts = split(url)
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname or ""))
