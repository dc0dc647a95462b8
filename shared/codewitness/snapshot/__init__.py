"""Reads published snapshots: Cypher, source and adjacency lists."""
