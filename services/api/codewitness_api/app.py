"""The Flask application, and the WSGI server that runs it."""

from __future__ import annotations

from typing import Any

from flask import Flask, Response
from waitress import server as waitress

from codewitness.errors import InvalidSettings
from codewitness.jobs.broker import Broker
from codewitness.records.database import Database
from codewitness.settings import Settings
from codewitness_api import access, audit, openapi, operations, projects, queries, viewer, webhooks
from codewitness_api.context import THREADS, Service
from codewitness_api.metrics import Metrics

_ROUTES = [module.routes for module in (queries, projects, webhooks, audit, access, operations)]


def create_app(settings: Settings | None = None) -> Flask:
    """The API and the viewer. Any WSGI server can run `codewitness_api.app:create_app()`."""
    settings = settings or Settings.load()
    db = Database(settings)
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = settings.max_body_bytes
    app.url_map.merge_slashes = False
    app.extensions["codewitness"] = Service(settings, db, Broker(settings, db.installation))
    app.extensions["metrics"] = Metrics(db)
    app.extensions["openapi"] = openapi.document([each for routes in _ROUTES for each in routes.operations])
    for routes in _ROUTES:
        app.register_blueprint(routes.blueprint())
    app.after_request(_protect)
    viewer.install(app)
    return app


def _protect(response: Response) -> Response:
    response.headers.setdefault("X-Content-Type-Options", "nosniff")
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def create_server(app: Flask, host: str, port: int) -> tuple[Any, str]:
    """A server that is listening but not yet answering, and its URL. Port 0 takes a free one."""
    try:
        server: Any = waitress.create_server(
            app,
            host=host,
            port=port,
            threads=THREADS,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=max(webhooks.MAX_BODY_BYTES, app.config["MAX_CONTENT_LENGTH"]) + 1,
            ident="codewitness",
        )
    except (OSError, ValueError) as error:
        raise InvalidSettings(
            f"Cannot listen on {host} port {port}: {error}. Choose another --port or --host."
        ) from None
    bound = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return server, f"http://{f'[{shown}]' if ':' in shown else shown}:{bound}"
