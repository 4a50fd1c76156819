"""A transformer encoder on onnxruntime."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from cortex_engine.index.embedders.base import Embedder, Matrix

# Left alone, onnxruntime keeps a device id and reports its use.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

# The memory arena grows with batch × length and never shrinks, so texts go one at a time, cut
# to this length. On a CPU, batches are no faster.
_MOST_TOKENS = 256


class OnnxEmbedder(Embedder):
    def __init__(self, space: str, graph: Path, tokenizer: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(os.cpu_count() or 1, 4)
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self.space = space
        self.dimensions = len(self._embed_one("warm up"))

    def embed(self, texts: Sequence[str]) -> Matrix:
        return np.stack([self._embed_one(text) for text in texts])

    def _embed_one(self, text: str) -> Matrix:
        encoding = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS))
        ids = np.array([encoding.ids], np.int64)
        known = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        vector: Matrix = states[0].mean(axis=0)
        return vector / np.linalg.norm(vector)
