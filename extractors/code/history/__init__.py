"""Match the diffs of a history against the project's map: what each change touches, and when operators came and went."""
