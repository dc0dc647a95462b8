"""Graph and vector stores. Both hold derived data only."""
