"""Which commit of the main line belongs to which pull request, and whose work it is."""
