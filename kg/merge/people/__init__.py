"""Decide who is who: which names, e-mail addresses and logins are one person."""
