"""The conditions and forms that both the grammar and the type check refer to."""

from __future__ import annotations

from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Form, Has, Not, Related


def decorated(name: str) -> Has:
    return Has("decorators", "contains", name)


def holding(text: str) -> Has:
    return Has("text", "contains", text)


def holding_any(texts: str) -> AnyOf:
    return AnyOf(tuple(map(holding, texts.split("|"))))


def handled_by(condition: Condition) -> Related:
    """Of a route: that its handler meets the condition."""
    return Related("handled_by", Form("definition", where=(condition,)))


def table_of(model: Form) -> Form:
    return Form("table", where=(Related("mapped_by", model),))


def is_about_itself(condition: Condition) -> bool:
    """Whether it says where or what a thing is, rather than what it does."""
    match condition:
        case Related(relation):
            return relation in ("within", "defined_by")
        case Not(inner):
            return is_about_itself(inner)
        case AllOf(parts) | AnyOf(parts):
            return all(map(is_about_itself, parts))
    return isinstance(condition, Has) and condition.property != "text"


IS_TEST = Has("is_test")
"""Any test code, where `IS_A_TEST` leaves out its helpers and fixtures."""
IS_SCRIPT = AnyOf((Has("language", "=", "javascript"), Has("language", "=", "typescript")))
IS_TOP_LEVEL = Related("defined_by", Form("module"))
IS_LOCAL = Related("defined_by", Form("function"))
IS_UNDERSCORED = Has("name", "starts_with", "_")
IS_PUBLIC = Has("is_public")
IS_PRIVATE = Has("is_private")
IS_PROTECTED = Has("signature", "starts_with", "protected")
IS_DUNDER = Has("is_dunder")
IS_NESTED = Related("defined_by", Form("definition"))
IS_PROPERTY = decorated("property")
IS_EXTENSION = Has("signature", "contains", "(this ")
TESTS = Form("function", where=(IS_TEST,))
IS_A_TEST = AnyOf((*(Has("name", "starts_with", word) for word in ("test", "Test")), *map(decorated, ("test", "Test"))))
IS_TESTED = Related("reached_by", TESTS, "any")
MODELS = Form("class", where=(Related("maps_to"),))
