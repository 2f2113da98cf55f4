"""A knowledge graph of pull requests. What this module exports is the public API; all else may change."""

from extractors.errors import KgError
from kg.answers.parts.answer import Answer
from kg.api import Store, open
from kg.errors import QueryError, StoreError, UsageError
from kg.ingest.report import Problem, Report
from kg.versions import __version__

__all__ = [
    "Answer",
    "KgError",
    "Problem",
    "QueryError",
    "Report",
    "Store",
    "StoreError",
    "UsageError",
    "__version__",
    "open",
]
