"""Joins ports: those of one project's services while it is indexed, and those of many projects for a question."""
