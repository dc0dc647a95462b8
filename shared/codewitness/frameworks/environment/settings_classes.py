"""Classes whose fields a library fills from the environment: pydantic's settings, and Go's structs with tags."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks import classes
from codewitness.frameworks.terms import Term, lineage, text_of
from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import class_of

_BASES = frozenset({"pydantic.BaseSettings", "pydantic_settings.BaseSettings"})
_MAX_NESTING = 5


def fields(file: File) -> Iterator[tuple[Symbol, Symbol, str]]:
    """A class of the file, the field or else the class again, and the variable."""
    for symbol in classes.classes_in(file) if file.language in ("python", "go") else ():
        if file.language == "go":
            yield from ((symbol, field, name) for field, name in _tagged(symbol))
        elif symbol.definition.bases and classes.outside_bases(symbol) & _BASES:
            yield from ((symbol, field if field.owner is symbol else symbol, name) for field, name in _settings(symbol))


def _settings(symbol: Symbol) -> Iterator[tuple[Symbol, str]]:
    """Names are matched in any case unless the class says otherwise, and variables are written in capitals."""
    options: dict[str, Term] = {}
    found: dict[str, Symbol] = {}
    for each in reversed(lineage(symbol)):
        config = classes.member(each, "Config")
        options |= (
            classes.attributes(config) if config else classes.entries(classes.attributes(each).get("model_config"))
        )
        found |= {field.name: field for field in classes.members(each) if _is_setting(field)}
    for name, field in found.items():
        value = classes.attributes(field.owner).get(name) if field.owner else None
        alias = value.argument(None, "validation_alias", "alias", "env") if value and value.method == "Field" else None
        aliases = (alias.arguments if alias.is_call else alias.items()) if alias else []
        for spelling in [each.text() for each in aliases] or [text_of(options.get("env_prefix")) + name]:
            yield field, spelling if classes.flag(options.get("case_sensitive")) else spelling.upper()


def _is_setting(field: Symbol) -> bool:
    declared = classes.declared_type(field)
    is_own = field.name.startswith("_") or field.name == "model_config" or declared.dotted.endswith("ClassVar")
    return field.label == "Variable" and declared.op != Op.UNKNOWN and not is_own


def _tagged(struct: Symbol, prefix: str = "", depth: int = 0) -> Iterator[tuple[Symbol, str]]:
    """A struct within a struct may be given a prefix. Its fields then count for the outer field."""
    for field in classes.members(struct):
        if not field.definition.decorators:
            continue
        tag = classes.struct_tag(field, "env") or classes.struct_tag(field, "envconfig") or ""
        if (name := tag.partition(",")[0].strip()) not in ("", "-"):
            yield field, prefix + name
        more = (
            classes.struct_tag(field, "envPrefix")
            or classes.struct_tag(field, "env-prefix")
            or tag.partition("prefix=")[2]
        )
        inner = class_of(classes.declared_type(field).value)
        if more and inner and depth < _MAX_NESTING:
            yield from ((field, name) for _, name in _tagged(inner, prefix + more, depth + 1))
