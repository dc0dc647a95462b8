"""Echo."""

from __future__ import annotations

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.reader import RouterPart
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import SAME, Group, Serve, Use, verbs


class _Use(Rule):
    """The application's middleware runs for all routes, and a group's for those that are added later."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        Use(is_ordered=bool(on.groups) or any(each.endswith(".Group") for each in call.receiver.types())).read(
            reader, call, on
        )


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
        **dict.fromkeys(("Use", "Pre"), _Use()),
    },
)
