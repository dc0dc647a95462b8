"""What people mean by a list of tests, fields or imports, where the graph draws the line elsewhere."""

from __future__ import annotations

import re

from codewitness.analyses.lookup import names
from codewitness.analyses.query.form import AllOf, AnyOf, Condition, Form, Has, Is, Not, Related
from codewitness.english.conditions import (
    IS_A_TEST,
    IS_LOCAL,
    IS_PRIVATE,
    IS_PROPERTY,
    IS_PUBLIC,
    IS_SCRIPT,
    IS_TEST,
    decorated,
    is_about_itself,
)
from codewitness.english.naming import Naming, Unknowable
from codewitness.english.settling import settled


def _named_with(*endings: str) -> tuple[Has, ...]:
    return tuple(Has("name", "ends_with", each) for each in endings)


_TEST_ENDINGS = _named_with(".test", ".spec", "_test", "_spec", "-spec", "Test", "Tests")
_NAMED_AS_TESTS = AnyOf((AllOf((Has("name", "starts_with", "test"), Not(Has("language", "=", "go")))), *_TEST_ENDINGS))
_SETS_UP = AllOf((Has("name", "=", "TestMain"), Has("language", "=", "go")))
_IS_OF_A_HANDLER = Related("defined_by", Form("class", where=(Related("handles"),)))
_TEST_DECORATORS = ("Fact", "Theory", "TestCase", "TestMethod", "ParameterizedTest")
_EXTENDS_AN_ENUM = Related("inherits", Form("external", where=(AnyOf(_named_with("Enum", "Choices")),)), "any")
_OWN = "own|our|other|internal|local|first|project|repo|codebase|file|package$"
_LIBRARIES = "external|third|npm|librar|stdlib|standard"
"""A question that speaks of libraries and still asks for modules or types has left the libraries out."""
_COMPUTED_PROPERTIES = Form("method", where=(Has("language", "=", "csharp"), Not(Has("signature", "contains", "("))))


def as_commonly_meant(naming: Naming, asked: Form, fitted: Form) -> Form:
    """`asked` is the form as it was parsed."""
    is_plain = all(map(is_about_itself, fitted.where))
    match fitted.kind:
        case "method" | "field":
            return _members(naming, asked, fitted)
        case "function" if IS_TEST in asked.where:
            return _tests(naming, fitted)
        case "function" if {IS_PRIVATE, Not(IS_PUBLIC)} & {*asked.where} and IS_LOCAL not in fitted.where:
            # A function inside another is neither public nor private.
            return _without(naming, fitted, IS_LOCAL)
        case "function" if fitted.links("calls", "uses", "reads", "writes") and _is_done_by_files(naming, fitted):
            naming.doubt = "Code outside any named function does so too. Ask with `who` to see it."
        case "definition" if [each for each in fitted.where if not is_about_itself(each)] == [Related("handles")]:
            # A view class stands for its methods.
            return _without(naming, fitted, _IS_OF_A_HANDLER)
        case "module" if is_plain and IS_TEST in fitted.where:
            return _test_files(naming, fitted)
        case "module" if naming.says("renam") and not naming.says("import"):
            return _with_own_file(naming, asked, fitted)
        case "module" | "type" | "class" | "interface":
            return _with_libraries(naming, fitted)
        case "enum" if naming.exists(Form("class", where=(_EXTENDS_AN_ENUM,))):
            return fitted.but(kind="type").having(AnyOf((Is(Form("enum")), _EXTENDS_AN_ENUM)))
        case "code" if is_plain and fitted.per != "package" and Has("is_component") not in fitted.where:
            return _contents(naming, fitted)
    return fitted


def _without(naming: Naming, things: Form, unmeant: Condition) -> Form:
    return things.having(Not(unmeant)) if naming.exists(things.having(unmeant)) else things


def _is_done_by_files(naming: Naming, functions: Form) -> bool:
    """In JavaScript, what a callback at the top of a file does is given to the file."""
    is_plain = functions.where == tuple(functions.links("calls", "uses", "reads", "writes"))
    return is_plain and naming.exists(Form("module", where=(*functions.where, IS_SCRIPT, Not(IS_TEST))))


def _members(naming: Naming, asked: Form, members: Form) -> Form:
    if Not(Related("called_by")) in asked.where:
        # A constructor runs with no call of its own.
        members = _without(naming, members, Is(Form("constructor")))
    if IS_PROPERTY in asked.where and tuple(map(type, asked.where)) == (Has, Related) and not naming.exists(members):
        # Even in Python, the properties of a class are often its fields.
        members = members.but(kind="field").without(IS_PROPERTY)
    if members.kind == "field" and _has_inherited_fields(naming, members):
        naming.doubt = "Inherited fields are left out. Add `including inherited ones` to see them."
    if not (naming.has_files(".cs") and naming.exists(_COMPUTED_PROPERTIES.having(*members.where))):
        return members
    # In C#, a property with code is stored as a method.
    if members.kind == "method":
        return members.having(Not(Is(_COMPUTED_PROPERTIES)))
    properties = members.but(kind="symbol").having(AnyOf((Is(Form("field")), Is(_COMPUTED_PROPERTIES))))
    return properties if IS_PROPERTY in asked.where else members


def _has_inherited_fields(naming: Naming, fields: Form) -> bool:
    owners = [each.to for each in fields.links("defined_by")]
    bases = (Form("type", where=(Related("inherited_by", owner, "any"),)) for owner in owners if owner.symbol)
    return any(naming.exists(Form("field", where=(Related("defined_by", each),))) for each in bases)


def _tests(naming: Naming, tests: Form) -> Form:
    """Not every function of a test file is a test, and what tests do may be done by their class or file."""
    acts = [each for each in tests.where if not is_about_itself(each)]
    places = tests.links("within")
    if not naming.has_unnamed_tests(*places):
        if any(isinstance(each, Related) and each.relation == "uses" for each in acts):
            return tests.but(kind="code")
        marks = [decorated(each) for each in _TEST_DECORATORS if each in names.all_decorators(naming.reader)]
        is_chosen = acts or Not(IS_A_TEST) in tests.where
        return tests if is_chosen else _without(naming, tests.having(AnyOf((*IS_A_TEST.conditions, *marks))), _SETS_UP)
    if tests.count or tests.order:
        raise Unknowable("The index does not hold each test of a JavaScript or TypeScript file. Ask about test files.")
    return tests.but(kind="code") if acts else _test_files(naming, tests.but(kind="module"))


def _test_files(naming: Naming, files: Form) -> Form:
    """Fixtures and helpers are test code, but hold no tests."""
    is_mixed = naming.exists(files.having(Not(_NAMED_AS_TESTS))) and naming.exists(files.having(_NAMED_AS_TESTS))
    return files.having(_NAMED_AS_TESTS) if is_mixed else files


def _with_own_file(naming: Naming, asked: Form, files: Form) -> Form:
    """To rename a symbol is also to edit the file that defines it."""
    match asked.where:
        case (Related("uses", renamed),) if naming.labels(renamed) & {"Class", "Function"}:
            own = Related("contains", settled(naming, renamed, None))
            return files.but(where=(AnyOf((*files.where, own)),))
    return files


def _with_libraries(naming: Naming, form: Form) -> Form:
    """What a class extends or a file imports may be a library's, unless only the project's own were asked for."""
    match form.where:
        case (Related("inherited_by", Form(symbol=str())) | Related("imported_by", Form(symbol=str()), 1),):
            projects = (re.escape(each.project) for each in naming.reader.snapshots)
            is_own = naming.says("|".join([_OWN, _LIBRARIES, *projects]))
            if is_own or form.order or form.per or not naming.exists(Form("external", where=form.where)):
                return form
            return form.but(kind="anything") if form.kind != "interface" else _with_outside_interfaces(naming, form)
    return form


def _with_outside_interfaces(naming: Naming, interfaces: Form) -> Form:
    naming.doubt = "The index does not know which of a library's types are interfaces."
    return interfaces.but(kind="anything").having(AnyOf((Is(Form("interface")), Is(Form("external")))))


def _contents(naming: Naming, things: Form) -> Form:
    """What is in a class includes its fields, and a file may hold nothing but variables."""
    is_of_class = any(naming.labels(each.to) == {"Class"} for each in things.links())
    is_mixed = is_of_class or not naming.exists(things.but(kind="definition"))
    return things.but(kind="symbol" if is_mixed and naming.exists(things.but(kind="variable")) else "definition")
