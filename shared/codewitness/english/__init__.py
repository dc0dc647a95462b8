"""Reads a question in English as a call of an analysis, with no model."""

from codewitness.english.reading import Reading, understand

__all__ = ["Reading", "understand"]
