"""What the index asks of an embedding model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

# The memory arena of onnxruntime grows with a text's length and never shrinks.
MOST_TOKENS = 320


@dataclass(frozen=True)
class Encoding:
    vector: Matrix
    # From the models that give them: each token's id and its state in context.
    ids: NDArray[np.int64] | None = None
    states: Matrix | None = None


class Embedder(ABC):
    @abstractmethod
    def encode(
        self, texts: Sequence[str], most_tokens: int = MOST_TOKENS, seconds: float = 60
    ) -> list[Encoding]:
        """Raises Unavailable if the model is out of reach for that long."""


def unit(vectors: Matrix) -> Matrix:
    """The vectors, along the last axis, at length 1."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
