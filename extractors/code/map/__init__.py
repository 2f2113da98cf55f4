"""Make a project's map from one tree's outlines: its registries, operators, back ends, and whose code is whose."""
