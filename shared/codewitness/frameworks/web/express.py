"""Express."""

from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.routers import Routing
from codewitness.frameworks.web.rules import SAME, Mounts, Path, Serve, verbs

EXPRESS = Routing(
    Framework("Express", is_ordered=True, serves_head=True),
    packages=("express", "express-serve-static-core"),
    applications=("", "Express", "Application"),
    routers=("Router", "IRouter"),
    methods={
        **verbs(str.lower),
        "all": Serve(ANY),
        "route": Path(),
        "use": Mounts(),
        **dict.fromkeys(("set", "enable", "disable", "engine", "param"), SAME),
    },
)
PROMISE_ROUTER = Routing(
    Framework("express-promise-router", is_ordered=True, serves_head=True),
    packages=("express-promise-router",),
    applications=(),
    routers=("",),
    methods=EXPRESS.methods,
)
