"""Fetch a repository's pull requests from GitHub's GraphQL API."""
