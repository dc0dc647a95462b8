"""Indexing and updates, as ratios to codegraph in one run."""
