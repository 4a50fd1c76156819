"""Certain edges against a runtime trace of a Python package's own tests.

    .venv/bin/python bench/edges.py CHECKOUT PACKAGE [CODEGRAPH]

CHECKOUT is an unpacked source distribution, PACKAGE the folder in it, such as src/click. The tests'
own dependencies must be importable. CODEGRAPH is that program, to score it in the same run.

An edge is a caller and a callee in the package. It is judged if one of its lines ran a call. It is
right if the callee ran from that caller. Recall is given over the calls that name their callee in
the source, and over all: the rest are callbacks, operators and `with`. Constructors, generators and
wrapped functions are left out on both sides.
"""

import ast
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import sandbox

_TRANSPARENT = re.compile(
    r"staticmethod|classmethod|property|.*\.setter|.*abstractmethod|.*overload"
)


def functions(folder):
    """The ids of the functions that can be judged."""
    found = {}

    def visit(node, prefix):
        for child in ast.iter_child_nodes(node):
            is_named = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
            if isinstance(child, ast.FunctionDef):
                is_plain = all(_TRANSPARENT.fullmatch(ast.unparse(d)) for d in child.decorator_list)
                yields = any(isinstance(inner, ast.Yield | ast.YieldFrom) for inner in own(child))
                found[prefix + child.name] = (
                    is_plain and not yields and child.name not in ("__init__", "__new__")
                )
            visit(child, f"{prefix}{child.name}." if is_named else prefix)

    def own(node):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                yield child
                yield from own(child)

    for path in folder.rglob("*.py"):
        visit(ast.parse(path.read_bytes()), f"{path.relative_to(folder)}::")
    return {identity for identity, can_judge in found.items() if can_judge}


def trace(checkout, package, scratch):
    folder = checkout / package
    paths = [folder.parent, Path(__file__).parent, *filter(None, [os.getenv("PYTHONPATH")])]
    env = {"TRACED_FOLDER": str(folder), "TRACE_FILE": str(scratch / "trace.json")}
    env |= {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "trace_calls",
        "--continue-on-collection-errors",
        "-W",
        "ignore",
        "tests",
    ]
    done = subprocess.run(
        command, cwd=checkout, env=os.environ | env, capture_output=True, text=True
    )
    print(done.stdout.splitlines()[-1])
    # Lambdas and comprehensions are part of the function that holds them.
    return [
        (re.sub(r"\.<\w+>", "", caller), *rest)
        for caller, *rest in json.loads((scratch / "trace.json").read_bytes())
    ]


def score(label, edges, calls, folder):
    judged = functions(folder)
    ran = {(caller.partition("::")[0], line) for caller, line, _, _ in calls}
    true = {(caller, callee) for caller, _, _, callee in calls if callee in judged}
    texts = {
        path: (folder / path).read_text().split("\n")
        for path, _ in ran
        if (folder / path).is_file()
    }
    named = {
        (caller, callee)
        for caller, line, name, callee in calls
        if callee in judged
        and line
        and re.search(rf"\b{name}\b", texts[caller.partition("::")[0]][line - 1])
    }
    said = {
        (caller, callee)
        for caller, callee, line in edges
        if callee in judged and (caller.partition("::")[0], line) in ran
    }
    print(
        f"| {label} | {len(said & true) / len(said):.2f} of {len(said)} |"
        f" {len(said & named) / len(named):.2f} of {len(named)} |"
        f" {len(said & true) / len(true):.2f} of {len(true)} |"
    )
    return said - true, named - said


def codegraph_edges(program, folder):
    sandbox.codegraph(program, folder, "init")
    with sqlite3.connect(folder / ".codegraph/codegraph.db") as db:
        rows = db.execute(
            "SELECT a.file_path, a.qualified_name, b.file_path, b.qualified_name, line FROM edges"
            " JOIN nodes a ON a.id = source JOIN nodes b ON b.id = target"
            " WHERE edges.kind = 'calls'"
        ).fetchall()
    return [
        (f"{a}::{x.replace('::', '.')}", f"{b}::{y.replace('::', '.')}", line)
        for a, x, b, y, line in rows
    ]


def main(checkout, package, codegraph=""):
    checkout = Path(checkout).resolve()
    with sandbox.user("keywords") as world:
        calls, name = trace(checkout, package, world.root), Path(package).name
        shutil.copytree(checkout / package, world.project / name)
        found = {
            "Cortex": [
                (e["caller"], e["callee"], e["line"])
                for e in world.cortex("code", "edges", "--json")
                if e["certain"]
            ]
        }
        found |= {"codegraph": codegraph_edges(codegraph, world.project)} if codegraph else {}
        for label, edges in found.items():
            inside = [
                (a.removeprefix(f"{name}/"), b.removeprefix(f"{name}/"), line)
                for a, b, line in edges
            ]
            score(f"{checkout.name} | {label}", inside, calls, checkout / package)


if __name__ == "__main__":
    main(*sys.argv[1:])
