"""Notes to crowd a brain with: real technical prose, from the docstrings of installed packages.

It is a hard crowd. General programming questions, which must get nothing, are close to it.
"""

import ast
import random
import re
import sysconfig
import warnings
from pathlib import Path

_PACKAGES = """anyio click cryptography dateutil filelock fsspec httpx huggingface_hub hypothesis
jsonschema markdown_it mcp mypy numpy onnx onnxruntime packaging pathspec pydantic pygments _pytest
requests rich sqlite_utils starlette tomlkit tqdm urllib3 uvicorn""".split()  # noqa: SIM905


def notes(count):
    """The same notes every time, given the same Python and the packages of constraints.txt."""
    paths = sysconfig.get_paths()
    files = [file for name in _PACKAGES for file in Path(paths["purelib"], name).rglob("*.py")]
    files += [*Path(paths["stdlib"]).glob("*.py"), *Path(paths["stdlib"]).glob("[!st]*/*.py")]
    found = {}
    for file in sorted(files):
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                text = " ".join(
                    re.split(r"\n\s*(?:>>>|\w+\n\s*---)", ast.get_docstring(node) or "")[0].split()
                )
                if len(text) >= 70:
                    found[text[:240]] = f"{file.stem.strip('_')} {node.name}"
    chosen = random.Random(0).sample(sorted(found), count)
    return [
        {"id": f"filler-{n}", "title": found[text], "body": text} for n, text in enumerate(chosen)
    ]
