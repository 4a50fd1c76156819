"""A model behind an OpenAI-compatible `/embeddings` route: Ollama, llama.cpp, a GPU host."""

import time
from collections.abc import Sequence

import httpx
import numpy as np

from cortex_engine.errors import InvalidInput, Unavailable
from cortex_engine.index.embedders.base import MOST_TOKENS, Embedder, Encoding
from cortex_engine.redaction import redact

# What a server that is down, or is something else, leads to.
FAILURES = (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError)

_BATCH = 32
_REST_SECONDS = 30  # how long an endpoint that failed is tried only after the others


class EndpointEmbedder(Embedder):
    def __init__(self, urls: Sequence[str], model: str, key: str) -> None:
        self._urls = [route(url, "embeddings") for url in urls or [""]]
        self._model, self._http = model, http_client(key)
        self._failed_at: dict[str, float] = {}
        self._dimensions = 0

    def encode(
        self, texts: Sequence[str], most_tokens: int = MOST_TOKENS, seconds: float = 60
    ) -> list[Encoding]:
        safe = [redact(text)[: most_tokens * 4] for text in texts]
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
        request = {"model": self._model, "input": texts}
        rows = self._http.post(url, json=request, timeout=seconds).raise_for_status().json()["data"]
        rows.sort(key=lambda row: row.get("index", 0))
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        expected = (len(texts), self._dimensions or vectors.shape[-1])
        if vectors.shape != expected or not vectors.size or not np.isfinite(vectors).all():
            raise ValueError("not one vector of the usual size for each text")
        self._dimensions = vectors.shape[1]
        self._failed_at.pop(url, None)
        return [Encoding(vector) for vector in vectors]


def route(base: str, name: str) -> str:
    """The route's URL, whether or not `base` ends with it already."""
    try:
        url = httpx.URL(base)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InvalidInput("an endpoint is a URL such as http://localhost:11434/v1")
    return str(url.copy_with(path=f"{url.path.rstrip('/').removesuffix('/' + name)}/{name}"))


def http_client(key: str) -> httpx.Client:
    if not (key.isascii() and key.isprintable()):
        raise InvalidInput("an API key is one line of ASCII")
    return httpx.Client(headers={"Authorization": f"Bearer {key.strip()}"} if key.strip() else {})


def describe(url: str, error: Exception) -> str:
    """What went wrong, without the whole address, which may hold a password."""
    fault = "is out of reach" if isinstance(error, httpx.HTTPError) else "gave a malformed reply"
    if isinstance(error, httpx.HTTPStatusError):
        fault = f"answered {error.response.status_code} {error.response.reason_phrase}"
    elif isinstance(error, httpx.TimeoutException):
        fault = "did not answer in time"
    return f"{httpx.URL(url).netloc.decode()} {fault}"
