"""The relationships between nodes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Flag, auto

from codewitness.graph.vocabulary.labels import CODE
from codewitness.schema import PropertyType


class Change(Flag):
    """Which end of an edge is affected when the other changes."""

    NEITHER = 0
    SOURCE = auto()
    TARGET = auto()
    SOURCE_IF_DIRECT = auto()
    """The source depends on the target's shape alone, so it matters only if the target itself is edited."""


@dataclass(frozen=True, kw_only=True)
class Relationship:
    name: str
    description: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    properties: dict[str, PropertyType]
    relation: str
    """Its name in a logical form, read from the source."""
    inverse: str
    """Its name in a logical form, read from the target."""
    verbs: tuple[str, ...]
    """In the infinitive, with the source as subject. Answers use the first."""
    passive: str
    """What follows "is", with the target as subject."""
    change: Change = Change.NEITHER
    is_use: bool = False


_SITES: dict[str, PropertyType] = {"lines": "integer[]"}

_RELATIONSHIPS = (
    Relationship(
        name="CONTAINS",
        description="The directory tree.",
        sources=("Project", "Folder"),
        targets=("Folder", "Module"),
        properties={},
        relation="holds",
        inverse="held_by",
        verbs=("hold",),
        passive="held by",
    ),
    Relationship(
        name="DEFINES",
        description="Direct nesting.",
        sources=CODE,
        targets=("Class", "Function", "Variable"),
        properties={},
        relation="defines",
        inverse="defined_by",
        verbs=("define", "declare"),
        passive="defined directly in",
    ),
    Relationship(
        name="IMPORTS",
        description="An import, at any depth in the file. A deferred one does not run when the file is loaded.",
        sources=("Module",),
        targets=("Module", "External"),
        properties={**_SITES, "is_deferred": "boolean"},
        relation="imports",
        inverse="imported_by",
        verbs=("import",),
        passive="imported by",
        change=Change.SOURCE_IF_DIRECT,
    ),
    Relationship(
        name="CALLS",
        description="A call, as statically bound.",
        sources=CODE,
        targets=("Function", "External"),
        properties={**_SITES, "resolution": "string", "skips_overrides": "boolean"},
        relation="calls",
        inverse="called_by",
        verbs=("call", "invoke"),
        passive="called by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="INSTANTIATES",
        description="A construction.",
        sources=CODE,
        targets=("Class",),
        properties={**_SITES, "resolution": "string"},
        relation="instantiates",
        inverse="instantiated_by",
        verbs=("instantiate", "construct"),
        passive="instantiated by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="REFERENCES",
        description="A use that is no call.",
        sources=CODE,
        targets=("Class", "Function", "Variable"),
        properties={**_SITES, "skips_overrides": "boolean"},
        relation="references",
        inverse="referenced_by",
        verbs=("mention", "reference", "refer to"),
        passive="mentioned by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="INHERITS_FROM",
        description="A direct base.",
        sources=("Class",),
        targets=("Class", "External"),
        properties={},
        relation="inherits",
        inverse="inherited_by",
        verbs=("inherit from", "extend"),
        passive="inherited by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="IMPLEMENTS",
        description="An interface or trait.",
        sources=("Class",),
        targets=("Class", "External"),
        properties={},
        relation="implements",
        inverse="implemented_by",
        verbs=("implement",),
        passive="implemented by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="OVERRIDES",
        description="From a method to the one that it replaces or implements.",
        sources=("Function",),
        targets=("Function",),
        properties={},
        relation="overrides",
        inverse="overridden_by",
        verbs=("override",),
        passive="overridden by",
        change=Change.SOURCE_IF_DIRECT,
    ),
    Relationship(
        name="HANDLES",
        description="The route's handler. A class stands for a method that it inherits from the framework.",
        sources=("Function", "Class"),
        targets=("Route",),
        properties=_SITES,
        relation="handles",
        inverse="handled_by",
        verbs=("handle", "serve"),
        passive="handled by",
        change=Change.TARGET,
    ),
    Relationship(
        name="RUNS_BEFORE",
        description="Runs before the route's handler.",
        sources=("Middleware",),
        targets=("Route",),
        properties=_SITES,
        relation="runs_before",
        inverse="behind",
        verbs=("run before",),
        passive="behind",
    ),
    Relationship(
        name="INJECTS",
        description="To what is injected. slots has the parameters or fields, with their types.",
        sources=("Class", "Function"),
        targets=("Class", "Function", "Variable", "External"),
        properties={**_SITES, "slots": "string[]"},
        relation="injects",
        inverse="injected_into",
        verbs=("inject", "autowire"),
        passive="injected into",
    ),
    Relationship(
        name="REQUESTS",
        description="A client's call to one of the project's routes.",
        sources=CODE,
        targets=("Route",),
        properties=_SITES,
        relation="requests",
        inverse="requested_by",
        verbs=("request", "fetch"),
        passive="requested by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="PROVIDES",
        description="Offers a route or rpc to other projects.",
        sources=("Route",),
        targets=("Port",),
        properties={},
        relation="provides",
        inverse="provided_by",
        verbs=("provide",),
        passive="provided by",
    ),
    Relationship(
        name="ASKS_FOR",
        description="A client's call, whichever project serves it.",
        sources=CODE,
        targets=("Port",),
        properties=_SITES,
        relation="asks_for",
        inverse="asked_for_by",
        verbs=("ask for",),
        passive="asked for by",
    ),
    Relationship(
        name="READS_ENV",
        description="A read of the environment.",
        sources=CODE,
        targets=("EnvVar",),
        properties=_SITES,
        relation="reads_env",
        inverse="env_read_by",
        verbs=("read",),
        passive="read by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="DEPENDS_ON",
        description="A dependency in a manifest.",
        sources=("Project",),
        targets=("Package",),
        properties={},
        relation="depends_on",
        inverse="required_by",
        verbs=("require",),
        passive="required by",
    ),
    Relationship(
        name="STARTS",
        description="An entry point other than a handler or a consumer. role is main, script, command, task...",
        sources=("Project",),
        targets=CODE,
        properties={"role": "string"},
        relation="starts",
        inverse="started_by",
        verbs=("start at",),
        passive="started by",
    ),
    Relationship(
        name="READS",
        description="A query of a table.",
        sources=CODE,
        targets=("Table",),
        properties=_SITES,
        relation="reads",
        inverse="read_by",
        verbs=("read", "read from", "query", "select from"),
        passive="read by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="WRITES",
        description="An insert, update or delete.",
        sources=CODE,
        targets=("Table",),
        properties=_SITES,
        relation="writes",
        inverse="written_by",
        verbs=("write to", "write", "modify"),
        passive="written to by",
        change=Change.SOURCE,
        is_use=True,
    ),
    Relationship(
        name="MAPS_TO",
        description="From a model class to its table.",
        sources=("Class",),
        targets=("Table",),
        properties={},
        relation="maps_to",
        inverse="mapped_by",
        verbs=("map to",),
        passive="mapped by",
        change=Change.SOURCE_IF_DIRECT,
        is_use=True,
    ),
    Relationship(
        name="RELATES_TO",
        description="A relation of models or tables. The source holds the key, or else declares it as many-to-many.",
        sources=("Class", "Table"),
        targets=("Class", "External", "Table"),
        properties={**_SITES, "holds_key": "boolean", "is_many_to_many": "boolean"},
        relation="points_at",
        inverse="pointed_at_by",
        verbs=("point at", "point to"),
        passive="pointed at by",
    ),
    Relationship(
        name="PUBLISHES",
        description="Sends a message, task or event.",
        sources=CODE,
        targets=("Topic",),
        properties=_SITES,
        relation="publishes",
        inverse="published_by",
        verbs=("publish to", "publish", "emit", "send to"),
        passive="published to by",
        change=Change.SOURCE | Change.TARGET,
        is_use=True,
    ),
    Relationship(
        name="CONSUMES",
        description="Receives them.",
        sources=CODE,
        targets=("Topic",),
        properties=_SITES,
        relation="consumes",
        inverse="consumed_by",
        verbs=("consume", "subscribe to", "listen to"),
        passive="consumed by",
        change=Change.SOURCE | Change.TARGET,
        is_use=True,
    ),
    Relationship(
        name="RAISES",
        description="Raises or throws an exception.",
        sources=CODE,
        targets=("Class", "External"),
        properties=_SITES,
        relation="raises",
        inverse="raised_by",
        verbs=("raise", "throw"),
        passive="raised by",
        change=Change.SOURCE_IF_DIRECT,
        is_use=True,
    ),
    Relationship(
        name="CATCHES",
        description="Catches one.",
        sources=CODE,
        targets=("Class", "External"),
        properties=_SITES,
        relation="catches",
        inverse="caught_by",
        verbs=("catch",),
        passive="caught by",
        change=Change.SOURCE_IF_DIRECT,
        is_use=True,
    ),
)

RELATIONSHIPS = {relationship.name: relationship for relationship in _RELATIONSHIPS}
USES = tuple(each.name for each in _RELATIONSHIPS if each.is_use)
