"""Match a history's diffs against the project's map: what each change touches, and when operators came and went."""
