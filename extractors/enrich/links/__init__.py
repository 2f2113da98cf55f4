"""The links from a change's text to issues and to other changes."""
