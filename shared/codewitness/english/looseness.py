"""Tells the readings whose empty answer can be trusted from those that may have misread the question."""

from __future__ import annotations

from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Has, Kind, Not, Related
from codewitness.english.conditions import IS_PROPERTY
from codewitness.english.data_model import relations_in
from codewitness.english.kinds import KINSHIP
from codewitness.english.naming import Naming
from codewitness.english.parts import Asked, Claim, Request
from codewitness.english.stand_ins import IS_UNUSED

_SURE_RELATIONS = {*KINSHIP, "calls", "called_by", "imports", "imported_by", "uses", "used_by", "defines"}
_SURE_IF_NAMED = {"reads", "writes", "publishes", "consumes", "raises", "catches", "reads_env", "reaches", "reached_by"}
"""What they lead to was found in the index, so its gaps tell whether `nothing` can be trusted."""


def is_loose(naming: Naming, asked: Asked) -> bool:
    """Whether an empty answer would likely come from a misreading, or from a fact that the index lacks."""
    where = asked.form.where
    if isinstance(asked, Claim) or any(isinstance(each, Not) or each == IS_UNUSED for each in where):
        return False
    if naming.has_guessed or naming.doubt or IS_PROPERTY in where:
        return True
    if isinstance(asked, Request) or naming.says("any|ever$") or any(map(relations_in, where)):
        return False
    others = [each for each in where if not (isinstance(each, Related) and each.relation in ("within", "defined_by"))]
    if others:
        return not all(_is_sure(each, asked.form.kind) for each in others)
    # Languages differ on what a constant or a field is, but hardly on these.
    return bool(where) and asked.form.kind not in ("method", "function", "class")


def _is_sure(condition: Condition, kind: Kind) -> bool:
    match condition:
        case Has(name, _, value):
            return not isinstance(value, str) or name in ("name", "decorators", "method", "language", "text")
        case Related(relation, to) if relation in _SURE_IF_NAMED:
            return to.symbol is not None and (kind != "route" or to.kind == "table")
        case Related(relation, to):
            return kind != "route" and relation in _SURE_RELATIONS and (to.symbol is not None or not to.where)
        case AllOf(parts) | AnyOf(parts):
            return all(_is_sure(part, kind) for part in parts)
    return True
