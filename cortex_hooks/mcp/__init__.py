"""The MCP tools, and their server on stdio."""
