"""Reads a question in English as a call of an analysis, with no model."""

from codewitness.answering.understand.reading import Reading, understand

__all__ = ["Reading", "understand"]
