"""Workarounds for what one engine gets wrong."""
