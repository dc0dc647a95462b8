"""Fiber."""

from __future__ import annotations

from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.routers import Routing
from codewitness.frameworks.web.rules import SAME, Group, Mounts, Serve, verbs

FIBER = Routing(
    Framework("Fiber", is_ordered=True, serves_head=True),
    packages=("github.com/gofiber/fiber",),
    applications=("New", "App"),
    routers=("Router", "Group"),
    methods={
        **verbs(str.title),
        "All": Serve(ANY),
        "Add": Serve(),
        "Group": Group(),
        "Route": Group(callback_at=1),
        "Mount": Mounts(),
        "Use": Mounts(),
        "Name": SAME,
    },
)
