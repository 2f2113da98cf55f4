"""Make a project's map from the outlines of one tree: its registries, operators and back ends, and whose code is whose."""
