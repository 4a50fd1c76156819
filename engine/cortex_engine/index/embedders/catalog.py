"""The built-in models: what to download, how to check it, and how to load it."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cortex_engine.errors import Unavailable

if TYPE_CHECKING:
    from cortex_engine.index.embedders.base import Embedder


@dataclass(frozen=True)
class Model:
    name: str
    repository: str
    revision: str
    checksums: Mapping[str, str]  # SHA-256, by file
    english_only: bool

    @property
    def space(self) -> str:
        return f"{self.name}_{self.revision[:8]}"

    def folder(self, home: Path) -> Path:
        """It appears in one step, once its files are whole and checked."""
        return cache(home) / self.space

    def load(self, home: Path) -> "Embedder":
        from cortex_engine.index.embedders.onnx import OnnxEmbedder

        folder = self.folder(home)
        return OnnxEmbedder(self.space, folder / "onnx/model.onnx", folder / "tokenizer.json")

    def is_whole(self, home: Path) -> bool:
        folder = self.folder(home)
        return all(_sha256(folder / name) == digest for name, digest in self.checksums.items())

    def fetch(self, home: Path) -> None:
        """Download the model, with a progress bar. An interrupted download is resumed."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import huggingface_hub
        from filelock import FileLock

        folder = self.folder(home)
        draft = folder.with_suffix(".partial")
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if self.is_whole(home):
                return
            for name, digest in self.checksums.items():
                try:
                    huggingface_hub.hf_hub_download(
                        self.repository, name, revision=self.revision, local_dir=draft
                    )
                except Exception as error:  # its errors, and its HTTP client's, share no other base
                    cause = str(error).strip().partition("\n")[0]
                    raise Unavailable(f"{self.repository} was not downloaded: {cause}") from error
                if _sha256(draft / name) != digest:
                    shutil.rmtree(draft)
                    raise Unavailable(f"{name} of {self.repository} has the wrong checksum")
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)


MODELS = {
    "minilm": Model(
        "minilm",
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {
            "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
        },
        english_only=True,
    ),
}


def cache(home: Path) -> Path:
    return Path(os.environ.get("CORTEX_MODELS") or home / "models").expanduser()


def _sha256(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
