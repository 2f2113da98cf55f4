"""`kg comment`: suggest reviewers, and name the operators touched, in the pull request itself."""
