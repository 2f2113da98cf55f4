"""What GitHub's APIs and its `gh` command give, in all the shapes in which tools save it."""
