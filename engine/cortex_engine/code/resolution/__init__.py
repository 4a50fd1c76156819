"""From names to the symbols that they mean, across files."""
