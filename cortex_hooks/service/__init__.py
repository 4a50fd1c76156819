"""The resident process: its routes and its life."""
