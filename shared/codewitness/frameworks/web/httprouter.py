"""httprouter."""

from __future__ import annotations

from codewitness.frameworks.web.findings import Framework
from codewitness.frameworks.web.routers import Routing
from codewitness.frameworks.web.rules import Serve, verbs

HTTPROUTER = Routing(
    Framework("httprouter"),
    packages=("github.com/julienschmidt/httprouter",),
    applications=("New", "Router"),
    routers=(),
    methods={**verbs(str.upper), **dict.fromkeys(("Handle", "Handler", "HandlerFunc"), Serve())},
)
