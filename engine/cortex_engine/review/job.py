"""The checks that read every note. They run in a child of low priority, which yields to prompts."""

import gc
import json
import os
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from cortex_engine import access, children, config
from cortex_engine.index.graph import LinkGraph
from cortex_engine.index.store import Index
from cortex_engine.notes.folders import Folder
from cortex_engine.review.findings import WARNING, Finding, finding
from cortex_engine.text import count

_PATIENCE = 80  # seconds
_MAY_LAG = 10


def run(
    home: Path, scopes: Collection[str], withheld: Collection[str], folders: Collection[Folder]
) -> list[Finding]:
    order = {"scopes": [*scopes], "withheld": [*withheld], "folders": [*map(vars, folders)]}
    reach = {"reach": grant.reach if (grant := access.limits()) else None}
    return [Finding(**f) for f in children.ask(__spec__.name, home, {**order, **reach}, _PATIENCE)]


def _lag(index: Index, folder: Folder, scopes: Collection[str]) -> Iterator[Finding]:
    known = index.stamps(folder.name)
    behind = [
        identity
        for relative, stamp in folder.scan()
        if known.get(relative) != stamp
        and time.time() - int(stamp.rpartition(":")[2]) / 1e9 > _MAY_LAG
        and (identity := folder.id_of(relative)).partition("/")[0] in scopes
    ]
    if behind:
        detail = (
            f"the index is behind on {count(len(behind), 'file')} in {folder.name or 'the brain'}"
        )
        remedy = "Run `cortex sync`."
        yield finding("index-lag", WARNING, behind, detail, remedy, about=f"files {folder.name}")


def _main() -> None:
    os.nice(19)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy loads: the other cores stay free
    from cortex_engine.review import linking, pairs, structure

    gc.disable()
    home, order = children.begin()
    index, grant = (
        Index(home, config.store_url(home)),
        order["reach"] and access.Grant(order["reach"]),
    )
    scopes, withheld = order["scopes"], set(order["withheld"])
    with access.under(grant), index.connections.snapshot():
        graph = LinkGraph(index, scopes)
        found = [*structure.check(index, graph.entries), *linking.check(index, graph)]
        found += pairs.check(index, [entry for entry in graph.entries if entry.id not in withheld])
    for fields in order["folders"]:
        found += _lag(index, Folder.from_json(fields), scopes)
    print(json.dumps(list(map(vars, found))))


if __name__ == "__main__":
    _main()
