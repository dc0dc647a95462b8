"""Search by meaning: keyword and dense vectors of each symbol, ranked together."""

from codewitness.search.index import drop_project, is_indexed, update_index

__all__ = ["drop_project", "is_indexed", "update_index"]
