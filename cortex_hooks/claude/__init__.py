"""What Claude Code sends and what it is shown: events, injected blocks, the status line."""
