"""CORTEX_MEMORY.md: a map of the code, to commit or to paste into any assistant."""
