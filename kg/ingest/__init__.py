"""Find sources, read them, and merge what they say into one view of each pull request."""
