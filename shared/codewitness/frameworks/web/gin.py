"""Gin."""

from __future__ import annotations

from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.routers import Routing
from codewitness.frameworks.web.rules import Group, Serve, Use, verbs

GIN = Routing(
    Framework("Gin"),
    packages=("github.com/gin-gonic/gin",),
    applications=("Default", "New", "Engine"),
    routers=("RouterGroup", "IRouter", "IRoutes"),
    methods={
        **verbs(str.upper),
        "Any": Serve(ANY),
        "Handle": Serve(),
        "Match": Serve(),
        "Group": Group(),
        "Use": Use(),
    },
)
