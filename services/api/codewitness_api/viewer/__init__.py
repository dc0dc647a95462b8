"""The web viewer."""

from __future__ import annotations

from flask import Flask


def install(app: Flask) -> None:
    """Add the viewer's pages to the application."""
