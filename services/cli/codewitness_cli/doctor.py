"""Checks each configured component."""

from __future__ import annotations

from collections.abc import Callable

from codewitness import search
from codewitness.answer import Steps
from codewitness.errors import CodewitnessError
from codewitness.jobs.broker import Broker
from codewitness.records import projects
from codewitness.settings import Settings
from codewitness.source.git import git_version
from codewitness.stores.backends import Backends


def examine(backends: Backends) -> list[dict[str, str]]:
    """A finding for each component: `ok`, `down`, or `off` for one that the service runs without."""
    settings = backends.settings
    findings = [
        _finding("database", backends.db.ping),
        _finding("secrets", lambda: projects.check_secrets(backends.db)),
        _finding("broker", lambda: Broker(settings, "doctor").ping()),
        _finding("graph", lambda: backends.graph.ping()),
        _finding("vectors", lambda: backends.vectors.ping()),
        _finding("git", git_version),
    ]
    if settings.embeddings:
        findings.append(_finding("embeddings", lambda: search.describe_embedder(settings), otherwise="off"))
    else:
        findings.append(_off("embeddings", "CODEWITNESS_EMBEDDINGS is false, so search uses keywords only."))
    if settings.llm_model:
        findings.append(_finding("model", lambda: _greet_model(settings)))
    else:
        findings.append(_off("model", "CODEWITNESS_LLM_MODEL is not set. Analyses and search need no model."))
    return findings


def _finding(component: str, probe: Callable[[], str], otherwise: str = "down") -> dict[str, str]:
    try:
        return {"component": component, "status": "ok", "detail": probe()}
    except CodewitnessError as error:
        return {"component": component, "status": otherwise, "detail": str(error)}


def _off(component: str, detail: str) -> dict[str, str]:
    return {"component": component, "status": "off", "detail": detail}


def _greet_model(settings: Settings) -> str:
    from codewitness.llm.client import Model

    Model(settings, Steps()).chat("doctor", [{"role": "user", "content": "Say ok."}])
    return f"{settings.llm_model} answers."
