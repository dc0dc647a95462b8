"""Logical forms, and how they are planned, run as Cypher and put into words."""
