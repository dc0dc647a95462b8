"""The analyses that walk the graph."""
