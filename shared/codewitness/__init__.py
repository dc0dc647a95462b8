"""Answers plain-English questions about code, with proof."""
