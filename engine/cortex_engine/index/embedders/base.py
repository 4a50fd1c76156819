"""What the index asks of an embedding model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


class Embedder(ABC):
    space: str  # names the vectors' tables: equal only if the vectors are comparable
    dimensions: int

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> Matrix:
        """One vector of length 1 for each text."""
