"""Finding passages by their words and by their vectors: where SQLite and PostgreSQL differ."""
