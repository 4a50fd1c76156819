"""index.db. It holds nothing that the notes do not, so one that does not fit is thrown away."""

import importlib.util
from pathlib import Path

from sqlite_utils import Database

from cortex_engine import database, files

# Raise it with any change to the tables, the terms or the passages.
VERSION = 3

_TABLES = """
CREATE TABLE notes (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, scope TEXT, folder TEXT, relative BLOB,
    title TEXT, kind TEXT, origin TEXT, pinned INTEGER, status TEXT, importance REAL,
    dated REAL, modified REAL, successors TEXT, type TEXT, created REAL, valid_from REAL,
    valid_to REAL, details TEXT, digest INTEGER, shelf TEXT, dated_by TEXT, stamp TEXT,
    warning TEXT, flaws TEXT, rewritten REAL
);
CREATE INDEX notes_by_date ON notes (shelf, dated, modified);
CREATE INDEX notes_by_type ON notes (scope, type);
CREATE INDEX notes_standing ON notes (scope) WHERE pinned OR kind IN ('preference', 'plan');
CREATE INDEX notes_superseded ON notes (id) WHERE successors IS NOT NULL;
CREATE INDEX notes_warned ON notes (folder) WHERE warning != '';
CREATE TABLE scopes (name TEXT PRIMARY KEY, notes INTEGER, changes INTEGER);
CREATE TABLE shelves (name TEXT PRIMARY KEY, passages INTEGER, changes INTEGER);
CREATE TABLE names (key TEXT, note INTEGER, rank INTEGER, PRIMARY KEY (key, note)) WITHOUT ROWID;
CREATE INDEX names_by_note ON names (note);
CREATE TABLE links (note INTEGER, target TEXT, key TEXT, supersedes INTEGER);
CREATE INDEX links_by_note ON links (note);
CREATE INDEX links_by_key ON links (key);
CREATE INDEX links_superseding ON links (note) WHERE supersedes;
CREATE TABLE tags (note INTEGER, tag TEXT, PRIMARY KEY (note, tag)) WITHOUT ROWID;
CREATE TABLE mentions (note INTEGER, name TEXT, is_about INTEGER, PRIMARY KEY (note, name));
CREATE TABLE passages (
    number INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER, role TEXT, position INTEGER,
    text TEXT, terms TEXT, meaning TEXT
);
CREATE INDEX passages_by_note ON passages (note, role, position);
CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', tokenize = "ascii tokenchars '_'");
CREATE VIRTUAL TABLE word_counts USING fts5vocab (words, row);
CREATE TABLE lessons (note TEXT, role TEXT, prompt TEXT, PRIMARY KEY (note, role, prompt));
CREATE TABLE hazards (note INTEGER, finding TEXT, what TEXT, kind TEXT, line INTEGER);
CREATE INDEX hazards_by_note ON hazards (note);
CREATE TABLE sightings (note TEXT PRIMARY KEY, digest INTEGER, at REAL);
CREATE TABLE spaces (name TEXT PRIMARY KEY, serving TEXT);
CREATE TABLE unembedded (space TEXT, passage INTEGER, PRIMARY KEY (space, passage)) WITHOUT ROWID;
"""


def vector_trouble() -> str:
    """Why this Python cannot search vectors; empty if it can."""
    with Database(memory=True, execute_plugins=False) as db:
        if not hasattr(db.conn, "enable_load_extension"):
            return "this Python's sqlite3 cannot load extensions, and pysqlite3 is not installed"
        try:
            _load_sqlite_vec(db)
        except database.DatabaseError as error:
            return f"sqlite-vec does not load: {error}"
    return ""


def open_index(path: Path) -> database.Connections:
    with_vectors = not vector_trouble()
    connections = database.Connections(path, _load_sqlite_vec if with_vectors else None)
    version = VERSION * 2 + with_vectors
    try:
        if connections.db.execute("PRAGMA user_version").fetchone()[0] == version:
            return connections
    except database.DatabaseError as error:
        if not database.is_damage(error):
            raise
    connections.close()
    files.remove_database(path)
    connections.db.executescript(f"BEGIN; {_TABLES} PRAGMA user_version = {version}; COMMIT;")
    return connections


def _load_sqlite_vec(db: Database) -> None:
    # By path: importing the package would import numpy before the first prompt is answered.
    package = importlib.util.find_spec("sqlite_vec")
    assert package and package.origin
    db.conn.enable_load_extension(True)
    db.conn.load_extension(str(Path(package.origin).with_name("vec0")))
    db.conn.enable_load_extension(False)
