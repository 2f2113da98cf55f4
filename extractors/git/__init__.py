"""Read a git history: which pull requests landed, in which release, and what they changed."""
