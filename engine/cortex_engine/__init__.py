"""Notes, their index and their recall. Knows nothing of Claude Code, HTTP or terminals."""
