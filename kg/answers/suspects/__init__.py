"""`kg suspects`: the changes between a good and a bad version that may have caused a regression."""
