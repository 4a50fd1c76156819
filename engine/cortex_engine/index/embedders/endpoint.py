"""A model behind an OpenAI-compatible `/embeddings` route: Ollama, llama.cpp, a GPU host."""

import math
import os
import re
import time
import zlib
from collections.abc import Sequence
from pathlib import Path

import httpx
import numpy as np

from cortex_engine.errors import InvalidInput, Unavailable
from cortex_engine.index.embedders.base import MOST_TOKENS, Embedder, Encoding, Matrix, unit
from cortex_engine.redaction import redact
from cortex_engine.text import clip

# What a server that is down, or is something else, leads to.
FAILURES = (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError)

_SAMPLE = "Which model reads this?"
_SAME_MODEL = 0.97  # the cosine of its vectors: quantised copies of one model stay above it
_TRUSTED_SECONDS = 60
_BATCH = 16  # with the sample, within the 32 that Text Embeddings Inference takes
_PAUSES = (1, 2)  # seconds before each retry, unless the server names its own
_BUSY = (429, 529)
_REST_SECONDS = 30  # how long an endpoint that failed is tried only after the others


class EndpointEmbedder(Embedder):
    def __init__(self, urls: Sequence[str], model: str, key: str) -> None:
        self._urls = [route(url, "embeddings") for url in urls or [""]]
        self._model, self._http = model, http_client(key)
        self._failed_at: dict[str, float] = {}
        self._answered_at: dict[str, float] = {}
        self._known: Matrix | None = None  # the vector of _SAMPLE

    def encode(
        self, texts: Sequence[str], most_tokens: int = MOST_TOKENS, seconds: float = 60
    ) -> list[Encoding]:
        # OpenAI refuses a batch that holds an empty text.
        safe = [clip(redact(text), most_tokens).strip() or "." for text in texts]
        batches = (safe[start : start + _BATCH] for start in range(0, len(safe), _BATCH))
        return [encoding for batch in batches for encoding in self._from_any(batch, seconds)]

    def _from_any(self, texts: list[str], seconds: float) -> list[Encoding]:
        now, failures = time.monotonic(), []
        resting = {url for url, at in self._failed_at.items() if now - at < _REST_SECONDS}
        urls = sorted(self._urls, key=lambda url: url in resting)
        for url in urls:
            left = now + seconds - time.monotonic()
            try:
                # One that hangs leaves time for the next.
                return self._from(url, texts, max(left if url == urls[-1] else left / 2, 0.01))
            except FAILURES as error:
                self._failed_at[url] = time.monotonic()
                failures.append(describe(url, error))
        raise Unavailable(f"no embedding endpoint answers: {'; '.join(failures)}")

    def _from(self, url: str, texts: list[str], seconds: float) -> list[Encoding]:
        request = {
            "model": self._model,
            "input": [_SAMPLE, *texts] if self._is_unproven(url) else texts,
        }
        rows = post(self._http, url, request, seconds).raise_for_status().json()["data"]
        rows.sort(key=lambda row: row.get("index", 0))
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if (
            vectors.ndim != 2
            or len(vectors) != len(request["input"])
            or not np.isfinite(vectors).all()
        ):
            raise ValueError("not one vector for each text")
        self._known = vectors[0] if self._known is None else self._known
        is_other = vectors.shape[1] != len(self._known) or (
            len(vectors) > len(texts) and not _is_same(vectors[0], self._known)
        )
        if is_other:
            raise _OtherModel
        self._answered_at[url] = time.monotonic()
        self._failed_at.pop(url, None)
        return [Encoding(vector) for vector in vectors[-len(texts) :]]

    def _is_unproven(self, url: str) -> bool:
        """A server may have been given another model under the same name since it last answered."""
        return (
            url in self._failed_at
            or time.monotonic() - self._answered_at.get(url, -math.inf) > _TRUSTED_SECONDS
        )


class _OtherModel(ValueError):
    pass


def recognise(cache: Path, embedder: Embedder) -> str:
    """A name for the model, by what it answers: servers may call different models alike."""
    (sample,) = embedder.encode([_SAMPLE])
    for path in sorted(cache.glob("endpoint_*.npy")):
        if _is_same(np.load(path), sample.vector):
            return path.stem.removeprefix("endpoint_")
    name = f"{zlib.crc32(sample.vector.tobytes()):x}"
    cache.mkdir(0o700, parents=True, exist_ok=True)
    np.save(draft := cache / f"{os.getpid()}.npy", sample.vector)
    draft.replace(cache / f"endpoint_{name}.npy")
    return name


def _is_same(one: Matrix, other: Matrix) -> bool:
    return one.shape == other.shape and float(unit(one) @ unit(other)) >= _SAME_MODEL


def route(base: str, name: str) -> str:
    """The route's URL, whether or not `base` ends with it already."""
    try:
        url = httpx.URL(base)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InvalidInput("an endpoint is a URL such as http://localhost:11434/v1")
    return str(url.copy_with(path=f"{url.path.rstrip('/').removesuffix('/' + name)}/{name}"))


def http_client(key: str, header: str = "Authorization", scheme: str = "Bearer ") -> httpx.Client:
    if not (key.isascii() and key.isprintable()):
        raise InvalidInput("an API key is one line of ASCII")
    return httpx.Client(headers={header: scheme + key.strip()} if key.strip() else {})


def post(http: httpx.Client, url: str, body: object, seconds: float) -> httpx.Response:
    """A server that is busy is asked again, if the wait leaves it half of the time to answer in."""
    deadline = time.monotonic() + seconds
    reply = http.post(url, json=body, timeout=seconds)
    for usual in _PAUSES:
        named = reply.headers.get("retry-after", "")
        pause = float(named) if re.fullmatch(r"\d+(?:\.\d+)?", named) else usual
        is_busy = reply.status_code in _BUSY or (reply.status_code == 503 and named)
        left = deadline - time.monotonic() - pause
        if not is_busy or left < seconds / 2:
            break
        time.sleep(pause)
        reply = http.post(url, json=body, timeout=left)
    return reply


def describe(url: str, error: Exception) -> str:
    """What went wrong, without the whole address, which may hold a password."""
    fault = "is out of reach" if isinstance(error, httpx.HTTPError) else "gave a malformed reply"
    if isinstance(error, httpx.HTTPStatusError):
        fault = f"answered {error.response.status_code} {error.response.reason_phrase}"
    elif isinstance(error, _OtherModel):
        fault = "serves another model than before"
    elif isinstance(error, httpx.TimeoutException):
        fault = "did not answer in time"
    return f"{httpx.URL(url).netloc.decode()} {fault}"
