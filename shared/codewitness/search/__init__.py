"""Search by meaning: keyword and dense vectors of each symbol, ranked together."""

from codewitness.search.backfill import describe_embedder, embed_pending
from codewitness.search.index import is_indexed, update_index

__all__ = ["describe_embedder", "embed_pending", "is_indexed", "update_index"]
