"""The web viewer: pages rendered on the server, through the same functions as the REST routes."""

from __future__ import annotations

from flask import Flask

# Importing a module adds its routes and filters to the blueprint.
from codewitness_api.viewer import (  # noqa: F401
    answers,
    asking,
    auditing,
    caveats,
    exploring,
    guide,
    keys,
    managing,
    overview,
    reviews,
    sessions,
    sharing,
    sources,
    symbols,
    wording,
)
from codewitness_api.viewer.site import pages


def install(app: Flask) -> None:
    """Add the viewer's pages, and the handler that answers every failure with a page or a problem document."""
    app.jinja_options = {**app.jinja_options, "trim_blocks": True, "lstrip_blocks": True}
    app.register_blueprint(pages)
