"""What a value is, and where it was written. The resolver knows a value's type; frameworks need more."""

from codewitness.frameworks.terms.origins import (
    SCRIPTS,
    binding_scope,
    export_bindings,
    in_each_turn,
    returned,
    scope_key,
)
from codewitness.frameworks.terms.remembering import once_per_symbol
from codewitness.frameworks.terms.spelling import django_setting
from codewitness.frameworks.terms.term import (
    Term,
    calls_in,
    comes_from,
    decorators_of,
    imports,
    lineage,
    qualified,
    short,
    terms_in,
    text_of,
)
from codewitness.frameworks.terms.writing import written
from codewitness.graph.url_patterns import HOLE

__all__ = [
    "HOLE",
    "SCRIPTS",
    "Term",
    "binding_scope",
    "calls_in",
    "comes_from",
    "decorators_of",
    "django_setting",
    "export_bindings",
    "imports",
    "in_each_turn",
    "lineage",
    "once_per_symbol",
    "qualified",
    "returned",
    "scope_key",
    "short",
    "terms_in",
    "text_of",
    "written",
]
