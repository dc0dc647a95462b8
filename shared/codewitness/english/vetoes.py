"""Refuses readings that no one means: those that pass over a word that matters, and those that nothing could meet."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import combinations

from codewitness.analyses.query.form import AllOf, Condition, Form, Has, Is, Not, Related, parts_of
from codewitness.english.conditions import IS_TEST, IS_TOP_LEVEL, is_about_itself
from codewitness.english.kinds import FILES
from codewitness.english.naming import Misfit, Naming, Unknowable
from codewitness.english.parts import Asked, Claim, Noun
from codewitness.english.stand_ins import description_in, guard_in, is_stand_in, topic_in
from codewitness.english.tokens import Token

_ONE_VALUE = ("name", "language", "project", "method", "url", "return_type")
# The patterns are not compiled here, and most are tried last, since few questions need them.
_DONE = "(?:called|invoked|used|imported|instantiated|referenced|read|written)"
_DOES = "(?:call|invoke|use|import|instantiate|reference|read|write)s?"
_EXCLUSIVE = (
    rf"\b(?:only (?:ever )?{_DONE}|{_DONE} only) (?:to )?(?:by|from|in)\b|"
    rf"\b(?:that|which|who|[a-z]+s) (?:only {_DOES}|{_DOES} only) (?!direct|indirect)|\bwhose only\b"
)
_RESERVED = r"\b(?:(?:only|just) for|for \w+ only)\b"
_ARGUMENTS = r"\bcall\w* (?:to )?\S+ (?:with|without) (?:\S+ ){0,4}(?:arg|argument|param|parameter)s?\b"
_DECLARED_TYPE = r"\b(?:fields|variables|properties|parameters) of type\b"
_TESTS_THAT = r"\b(?:except|excluding|ignoring|other than)(?: for)?(?: the| any)? tests (?:that|which)\b"
_EXCEPT_AS_VERB = r"\b(?:which|what) \w+ (?:ignore|skip|omit|drop|exclude)\b"
_TALKS_TO_SOMETHING = r"^(?:where|code)\b.* (?:talk|speak|connect)s? to (?:the )?[a-z]+ ?\??$"
_REFLEXIVE = rf"\b(?:{_DOES}|calling|{_DONE} by) (?:itself|themselves)\b"


def require_heeded(asked: Asked, tokens: Sequence[Token], known: Collection[str]) -> None:
    """Raises `Misfit` if the reading has passed over a word that carries the question."""
    words = [token.text.lower() for token in tokens]
    text = " ".join(words)
    parts = list(parts_of(asked.form))
    claims_no_others = isinstance(asked, Claim) and not {"only", "else"}.isdisjoint(words)
    is_exclusive = claims_no_others or ("only" in text and re.search(_EXCLUSIVE, text))
    if is_exclusive and not any(map(_rules_out_others, parts)):
        raise Misfit("`only` and `else` are not understood here. Ask for the whole list, or say what to leave out.")
    _require_knowable(parts, text)
    if not isinstance(asked, Noun):
        return
    if any(map(_leaves_some_out, asked.form.where)) and re.search(_EXCEPT_AS_VERB, text):
        raise Misfit("The index does not know what code ignores or skips.")
    if asked.form.kind == "field" and "required" in words:
        raise Unknowable("The index does not know which fields are required. Ask for the source of their class.")
    if asked.form.links("uses") and re.search(_TALKS_TO_SOMETHING, text):
        raise Misfit("To import something is not yet to talk to it.")
    if "recursive" in words and not any(map(_is_deep, parts)):
        raise Misfit("It is not clear what `recursive` is said of.")
    acts = [each for each in asked.form.where if each == Not(IS_TEST) or not is_about_itself(each)]
    if Not(IS_TEST) in acts[1:-1] and re.search(_TESTS_THAT, text):
        raise Unknowable("It is not clear whether all tests are left out, or only some. Put `outside tests` last.")
    says_itself = not {"itself", "themselves"}.isdisjoint(words) and re.search(_REFLEXIVE, text)
    is_reflexive = any(isinstance(part, Related) and part.scope == "itself" for part in parts)
    if says_itself and not (is_reflexive or re.search(r"\b(?:does|do)\b", text)):
        raise Misfit("It is not clear what `itself` or `themselves` stands for.")
    if _points_back(tokens, known) and not any(isinstance(part, Not) for part in parts):
        raise Misfit("It is not clear what `else` leaves out. Name it after `except`.")


def _require_knowable(parts: Sequence[Form | Condition], text: str) -> None:
    tests = [part for part in parts if isinstance(part, Has)]
    is_described = any(description_in(each) or topic_in(each) for each in tests)
    if is_described and not any(map(guard_in, tests)) and re.search(_RESERVED, text):
        raise Unknowable("The index does not know whom code is reserved for. Ask what uses the check for that.")
    if re.search(_ARGUMENTS, text) or re.search(_DECLARED_TYPE, text):
        raise Unknowable("The index holds neither the arguments of a call nor the type of a variable.")
    if re.search(r"\b(?:external|third party) (?:api|service|endpoint)s?\b", text):
        raise Unknowable("The index does not tell outside services apart. Ask for the service links.")


def _leaves_some_out(condition: Condition) -> bool:
    match condition:
        case Not(Is() | Has() as left_out):
            return not is_stand_in(left_out)
    return False


def _rules_out_others(part: Form | Condition) -> bool:
    match part:
        case Not(Related(to=Form(where=(Not(),)))):
            return True
    return False


def _is_deep(part: Form | Condition) -> bool:
    return isinstance(part, Related) and (part.depth == "any" or part.scope != "any")


def _points_back(tokens: Sequence[Token], known: Collection[str]) -> bool:
    """Whether two names come before an `else`: the one asked about, and one that the asker has already found."""
    seen: set[str] = set()
    for before, token in zip((None, *tokens), tokens, strict=False):
        if token.text.lower() == "else" and before and before.text.lower() != "nothing":
            return len(seen) > 1
        if token.kind == "code" or token.text in known:
            seen.add(token.text)
    return False


def require_satisfiable(naming: Naming, whole: Form) -> None:
    if any(map(is_stand_in, parts_of(whole))):
        raise Misfit("A word of the question does not fit what it is said of.")
    for form in parts_of(whole):
        if isinstance(form, Form) and any(_clash(naming, *pair) for pair in combinations(form.where, 2)):
            raise Misfit("As it was read, nothing could meet all of its conditions at once.")


def _clash(naming: Naming, one: Condition, other: Condition) -> bool:
    match one, other:
        case (Not(inner), _) if inner == other:
            return True
        case (Has("name", "=", str(name)), Not(AllOf((Has("name", "=", other_name), *_)) | Is(Form(_, other_name)))):
            # `methods that override A but not B` leaves nothing out. It is their classes that are meant.
            return other_name is not None and not str(other_name).endswith(name)
        case (_, Not(inner)):
            return inner == one
        case (Has(), Has()) if one.property == other.property:
            if one.property in _ONE_VALUE:
                return one.test == other.test == "=" and one.value != other.value
            return isinstance(one.value, int) and isinstance(other.value, int) and not _share_a_number(one, other)
        case (Related("within" | "defined_by", first), Related("within" | "defined_by", second)):
            if IS_TOP_LEVEL in (one, other):
                return any(each.symbol and naming.labels(each) == {"Class"} for each in (first, second))
            return bool(first.symbol and second.symbol) and _are_apart(naming, first, second)
    return False


def _share_a_number(*tests: Has) -> bool:
    least = [int(each.value or 0) + int(each.test == ">") for each in tests if each.test in (">", ">=", "=")]
    most = [int(each.value or 0) - int(each.test == "<") for each in tests if each.test in ("<", "<=", "=")]
    return not least or not most or max(least) <= min(most)


def _are_apart(naming: Naming, first: Form, second: Form) -> bool:
    """Whether neither place lies in the other. A Go or Rust type may have methods in other files than its own."""
    ones, others = ([group[0] for group in naming.meanings(each, "within")] for each in (first, second))
    if len(ones) != 1 or len(others) != 1 or (ones[0].label in FILES) != (others[0].label in FILES):
        return False
    one, other = ((each.path or "") if each.label in FILES else each.qualified_name for each in (*ones, *others))
    return not (one.startswith(other) or other.startswith(one))
