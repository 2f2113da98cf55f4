"""`kg mcp`: the answers as tools for an assistant."""
