"""Everything in Cortex that faces outward: Claude Code, MCP, the command line."""
