"""Every link among some notes, resolved at once: paths, hubs, orphans and broken links."""

import difflib
import functools
from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from cortex_engine.index import links
from cortex_engine.index.entry import Entry
from cortex_engine.index.store import Index
from cortex_engine.notes.markup import link_key
from cortex_engine.sql import IN_LIST, listed

if TYPE_CHECKING:
    import networkx


class LinkGraph:
    def __init__(self, index: Index, scopes: Collection[str]) -> None:
        with index.connections.snapshot():
            self.entries = [entry.seen_from(scopes) for entry in index.in_scopes(scopes)]
            ours = f"JOIN notes ON number = note WHERE shelf {IN_LIST}"
            shelves = listed(index.shelves(scopes, aside=True))
            names = index.db.execute(
                f"SELECT key, note, rank FROM names {ours} ORDER BY id, key", [shelves]
            ).fetchall()
            sql = f"SELECT note, target, key FROM links {ours} ORDER BY id, position"
            written = index.db.execute(sql, [shelves]).fetchall()
        by_number = {entry.number: entry for entry in self.entries}
        self._bearers: dict[str, list[tuple[int, Entry]]] = defaultdict(list)
        for key, number, rank in names:
            self._bearers[key] += [(rank, by_number[number])] if number in by_number else []
        self.edges: list[tuple[Entry, Entry]] = []
        self.broken: list[tuple[Entry, str]] = []
        self.ambiguous: list[tuple[Entry, str, list[Entry]]] = []
        for number, target, key in (link for link in written if link[0] in by_number):
            source, bearers = by_number[number], self._bearers.get(key, [])
            if found := links.meanings(source, target, bearers):
                self.edges.append((source, found[0]))
                self.ambiguous += [(source, target, found)] * (len(found) > 1)
            elif not bearers:
                self.broken.append((source, target))
        self.edges = list(dict.fromkeys(self.edges))

    @functools.cached_property
    def backlinks(self) -> dict[str, int]:
        counts: dict[str, int] = defaultdict(int)
        for _, target in self.edges:
            counts[target.id] += 1
        return dict(counts)

    def hubs(self, limit: int) -> list[tuple[Entry, int]]:
        """The notes with the most neighbours, by links in either direction."""
        degrees = [(entry, len(self._undirected[entry.id])) for entry in self.entries]
        return sorted((pair for pair in degrees if pair[1] > 1), key=lambda pair: -pair[1])[:limit]

    def orphans(self) -> list[Entry]:
        """Current notes with no link in or out. Logs are not expected to have any."""
        linked = {entry.id for edge in self.edges for entry in edge}
        return [e for e in self.entries if e.id not in linked and e.is_current and not e.is_aside]

    def path(self, start: Entry, end: Entry) -> list[Entry]:
        """A shortest way, along links in either direction; empty if there is none."""
        import networkx

        by_id = {entry.id: entry for entry in self.entries}
        try:
            return [
                by_id[name] for name in networkx.shortest_path(self._undirected, start.id, end.id)
            ]
        except (networkx.NetworkXNoPath, networkx.NodeNotFound):
            return []

    def likely_target(self, source: Entry, target: str) -> Entry | None:
        """The note that a broken link most likely meant."""
        key = _squeezed(link_key(target).rpartition("/")[2])
        shelves = self._spellings
        pool = {**shelves.get(key[:3], {}), **shelves.get("-" + key[-3:], {})}
        numbers = [c for c in key if c.isdigit()]
        near = [key] if key in pool else difflib.get_close_matches(key, list(pool)[:300], 3, 0.8)
        # The note of another day, or about another version, is not a misspelling.
        found = (pool[name] for name in near if [c for c in name if c.isdigit()] == numbers)
        return next((entry for entry in found if entry.id != source.id), None)

    @functools.cached_property
    def _spellings(self) -> dict[str, dict[str, Entry]]:
        """Names by how they start and by how they end: one slip seldom spoils both."""
        found: dict[str, dict[str, Entry]] = defaultdict(dict)
        for key, bearers in self._bearers.items():
            if bearers and "/" not in key and (name := _squeezed(key)):
                found[name[:3]][name] = found["-" + name[-3:]][name] = bearers[0][1]
        return found

    @functools.cached_property
    def _undirected(self) -> "networkx.Graph[str]":
        import networkx

        graph: networkx.Graph[str] = networkx.Graph()
        graph.add_nodes_from(entry.id for entry in self.entries)
        graph.add_edges_from((source.id, target.id) for source, target in self.edges)
        return graph


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name))[:80]
