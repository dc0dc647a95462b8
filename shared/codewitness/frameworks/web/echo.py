"""Echo."""

from __future__ import annotations

from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.routers import Routing
from codewitness.frameworks.web.rules import SAME, Group, Serve, Use, verbs

ECHO = Routing(
    Framework("Echo"),
    packages=("github.com/labstack/echo",),
    applications=("New", "Echo"),
    routers=("Group",),
    methods={
        **verbs(str.upper, handler_at=0),
        "Any": Serve(ANY, handler_at=0),
        "Add": Serve(handler_at=0),
        "Match": Serve(handler_at=0),
        "Group": Group(),
        "Host": SAME,
        "Use": Use(),
    },
)
