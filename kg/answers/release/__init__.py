"""`kg release`: the notes of a release."""
