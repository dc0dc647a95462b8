"""Labels and relationship types: check them against the schema, and mend those that can mean only one thing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.passes.spelling import respelled, suggestion
from codewitness.cypher.printer import show
from codewitness.cypher.verdict import Review
from codewitness.schema import Schema


class Synonym(NamedTuple):
    name: str
    kinds: tuple[str, ...] = ()
    """The values of `kind` that narrow the label."""
    backwards: bool = False
    """Whether the relationship is named from its other end."""


def _synonyms(backwards: bool = False, **names: str) -> dict[str, Synonym]:
    return {synonym: Synonym(name, (), backwards) for name, synonyms in names.items() for synonym in synonyms.split()}


_LABELS = _synonyms(
    Module="File SourceFile",
    Folder="Directory Dir",
    Function="Func",
    Project="Repository Repo",
    Package="Dependency ExternalPackage",
    Route="Endpoint",
    EnvVar="EnvironmentVariable EnvVariable",
) | {"Method": Synonym("Function", ("method", "constructor"))}

_TYPES = _synonyms(
    CALLS="INVOKES",
    DEFINES="DECLARES",
    DEPENDS_ON="DEPENDS",
    INHERITS_FROM="INHERITS EXTENDS SUBCLASS_OF DERIVES_FROM",
    READS_ENV="READS_ENV_VAR",
    REFERENCES="REFERS_TO",
) | _synonyms(
    backwards=True,
    CALLS="CALLED_BY",
    CONTAINS="CONTAINED_IN",
    DEFINES="DEFINED_IN DEFINED_BY DECLARED_IN",
    HANDLES="HANDLED_BY",
    IMPLEMENTS="IMPLEMENTED_BY",
    IMPORTS="IMPORTED_BY",
    INHERITS_FROM="INHERITED_BY EXTENDED_BY",
    INSTANTIATES="INSTANTIATED_BY",
    OVERRIDES="OVERRIDDEN_BY",
    REFERENCES="REFERENCED_BY",
)

# These mean DEFINES only where the pattern also says what is defined.
_MEMBERSHIPS = ("HAS_METHOD", "DEFINES_METHOD", "HAS_FUNCTION", "HAS_CLASS", "HAS_FIELD")


def mend_labels(query: t.Query, review: Review) -> None:
    bindings, mender = Bindings(query, review.schema), _Mender(query, review)
    for path in t.find(query, t.Path):
        for place, part in enumerate(path.parts):
            if isinstance(part, t.NodePattern):
                mender.node(part)
            elif isinstance(part, t.EdgePattern):
                target = path.parts[place + (-1 if part.direction == "left" else 1)]
                mender.edge(part, target_is_labelled=bindings.type_of(target).names is not None)

    def mend_test(test: t.Tree) -> t.Tree | None:
        if isinstance(test, t.HasLabels) and id(test) in written:
            return mender.test(test, bindings.type_of(test.subject).kind)
        return None

    written = {id(test) for test in t.find(query, t.HasLabels)}
    t.rewrite(query, mend_test)


class _Mender:
    def __init__(self, query: t.Query, review: Review) -> None:
        self.query, self.review, self.schema = query, review, review.schema

    def node(self, node: t.NodePattern) -> None:
        if node.labels is None or not (kinds := self._read_labels(node.labels)):
            return
        node.variable = node.variable or self._new_variable(node)
        subject = t.Variable(node.variable)
        if isinstance(node.labels, t.Label):
            test = _has_kind(subject, kinds[id(node.labels)])
        else:
            test = _as_test(subject, node.labels, kinds)
            node.labels = _widened(node.labels)
        node.where = t.all_of(test, node.where)

    def edge(self, edge: t.EdgePattern, *, target_is_labelled: bool) -> None:
        synonyms = dict(_TYPES)
        if target_is_labelled and edge.repeat is None:
            synonyms |= dict.fromkeys(_MEMBERSHIPS, Synonym("DEFINES"))
        if edge.labels and self._read_types(edge.labels, synonyms, may_turn=isinstance(edge.labels, t.Label)):
            edge.direction = t.OPPOSITE[edge.direction]

    def test(self, test: t.HasLabels, kind: str) -> t.Expression:
        names = {label.name for label in t.find(test.labels, t.Label)}
        if kind == "edge" or (kind != "node" and names & self.schema.relationships.keys()):
            self._read_types(test.labels, _TYPES, may_turn=False)
        elif kinds := self._read_labels(test.labels):
            if not t.find(test.subject, t.HasLabels):
                return _as_test(test.subject, test.labels, kinds)
            self.review.reject(test, "unknown_label", "Only a node has a kind. Test its `kind` property.")
        return test

    def _read_labels(self, labels: t.Labels) -> dict[int, tuple[str, ...]]:
        """Rename the unknown labels. Returns the kinds that narrow some of them, by their ids."""
        kinds = {}
        for label in t.find(labels, t.Label):
            if label.name is None or label.name in self.schema.nodes:
                continue
            meaning = _meaning(label.name, self.schema.nodes, _label_synonyms(self.schema))
            if meaning is None:
                hint = suggestion(label.name, self.schema.nodes, "labels")
                self.review.reject(label, "unknown_label", f"There is no label `{label.name}`. {hint}")
                continue
            narrowed = f" of kind {' or '.join(meaning.kinds)}" if meaning.kinds else ""
            self.review.repaired(f"Read the label `{label.name}` as `{meaning.name}`{narrowed}.")
            label.name = meaning.name
            if meaning.kinds:
                kinds[id(label)] = meaning.kinds
        return kinds

    def _read_types(self, labels: t.Labels, synonyms: Mapping[str, Synonym], *, may_turn: bool) -> bool:
        """Rename the unknown types. Returns whether the arrow must be turned."""
        turn = False
        for label in t.find(labels, t.Label):
            if label.name is None or label.name in self.schema.relationships:
                continue
            meaning = _meaning(label.name, self.schema.relationships, synonyms)
            if meaning is None or (meaning.backwards and not may_turn):
                hint = suggestion(label.name, self.schema.relationships, "types")
                self.review.reject(label, "unknown_type", f"There is no relationship type `{label.name}`. {hint}")
                continue
            turned = " in the other direction" if meaning.backwards else ""
            self.review.repaired(f"Read the relationship type `{label.name}` as `{meaning.name}`{turned}.")
            label.name, turn = meaning.name, meaning.backwards
        return turn

    def _new_variable(self, node: t.NodePattern) -> str:
        if any(projection.star for projection in t.find(self.query, t.Projection)):
            message = f"Give {show(node)} a variable, so that its `kind` can be tested without changing what * means."
            self.review.reject(node, "unknown_label", message)
        taken = t.variable_names(self.query)
        return next(name for number in range(1, len(taken) + 2) if (name := f"n{number}") not in taken)


def _label_synonyms(schema: Schema) -> dict[str, Synonym]:
    by_kind = {
        kind.title(): Synonym(label, (kind,))
        for label, kinds in schema.kinds.items()
        for kind in kinds
        if kind.title() not in schema.nodes
    }
    return by_kind | _LABELS


def _meaning(name: str, known: Mapping[str, object], synonyms: Mapping[str, Synonym]) -> Synonym | None:
    meanings = {synonym: meaning for synonym, meaning in synonyms.items() if meaning.name in known}
    meanings |= {own: Synonym(own) for own in known}
    found = respelled(name, meanings)
    return meanings[found] if found else None


def _has_kind(subject: t.Expression, kinds: tuple[str, ...]) -> t.Expression:
    kind, values = t.Property(t.clone(subject), "kind"), [t.Constant(value) for value in kinds]
    return t.Operation(["="], [kind, *values]) if len(kinds) == 1 else t.Operation(["IN"], [kind, t.ListOf([*values])])


def _as_test(subject: t.Expression, labels: t.Labels, kinds: Mapping[int, tuple[str, ...]]) -> t.Expression:
    if isinstance(labels, t.Label):
        test = t.HasLabels(t.clone(subject), t.clone(labels))
        return t.joined("AND", [test, _has_kind(subject, kinds[id(labels)])]) if id(labels) in kinds else test
    tests = [_as_test(subject, operand, kinds) for operand in labels.operands]
    if labels.operator == "!":
        return t.Prefix("NOT", tests[0])
    return t.joined("OR" if labels.operator == "|" else "AND", tests)


def _widened(labels: t.LabelOperation) -> t.Labels | None:
    """Labels that let through at least the nodes that the test of kinds will."""
    if any(operation.operator == "!" for operation in t.find(labels, t.LabelOperation)):
        return None
    unique = [operand for place, operand in enumerate(labels.operands) if operand not in labels.operands[:place]]
    return unique[0] if len(unique) == 1 else t.LabelOperation(labels.operator, unique)
