"""A knowledge graph of pull requests. What this module exports is the public API; all else may change."""

from extractors.errors import KgError
from kg.api import Store, open
from kg.errors import QueryError, StoreError, UsageError
from kg.ingest.summary import Problem, Report

__all__ = ["KgError", "Problem", "QueryError", "Report", "Store", "StoreError", "UsageError", "open"]
