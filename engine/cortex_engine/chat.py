"""Ask a language model, at an endpoint that the user has named."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from cortex_engine.config import Config
from cortex_engine.errors import Unavailable
from cortex_engine.text import tokens

_SECONDS = 60


class NoReply(Unavailable):
    """The request went out, so it may have been paid for."""


class Reply(NamedTuple):
    text: str
    tokens: int  # in and out, as the endpoint counted them; an estimate if it did not


@dataclass(frozen=True)
class Chat:
    url: str
    api: str
    served_as: str
    key: str

    @classmethod
    def of(cls, config: Config, table: str) -> "Chat":
        return cls(*(str(config.get(f"{table}.{k}")) for k in ("url", "api", "served_as", "key")))

    def ask(self, task: str, text: str, most_tokens: int) -> Reply:
        import httpx

        from cortex_engine.index.embedders import endpoint

        body: dict[str, Any] = {"model": self.served_as, "max_tokens": most_tokens}
        body["messages"] = [{"role": "user", "content": text}]
        if is_anthropic := self.api == "anthropic":
            base = self.url.rstrip("/").removesuffix("/messages").removesuffix("/v1")
            url, body["system"] = endpoint.route(base, "v1/messages"), task
            headers = {"x-api-key": self.key, "anthropic-version": "2023-06-01"}
        else:
            url, headers = endpoint.route(self.url, "chat/completions"), {}
            body["messages"].insert(0, {"role": "system", "content": task})
        try:
            with endpoint.http_client("" if is_anthropic else self.key) as http:
                sent = http.post(url, json=body, headers=headers, timeout=_SECONDS)
            reply = sent.raise_for_status().json()
            if is_anthropic:
                said = "".join(block.get("text", "") for block in reply["content"])
            else:
                said = "".join(reply["choices"][0]["message"]["content"] or "")
            usage = reply.get("usage") or {}
            names = ("input_tokens", "output_tokens", "prompt_tokens", "completion_tokens")
            counted = sum(int(usage.get(name) or 0) for name in names)
        except endpoint.FAILURES as error:
            failure = NoReply if isinstance(error, httpx.ReadTimeout) else Unavailable
            raise failure(f"the model at {endpoint.describe(self.url, error)}") from error
        return Reply(said, counted if counted > 0 else tokens(task + text + said))
