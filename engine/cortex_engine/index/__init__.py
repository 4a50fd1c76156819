"""The rebuildable index: passages, keywords, vectors, and keeping them current."""
