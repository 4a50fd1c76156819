"""The note format, its links, and the folders that hold notes."""
