"""Settles on one spelling for each name of a reading, or says why a word is no name that fits there."""

from __future__ import annotations

import re
from itertools import chain

from codewitness.analyses.lookup import names, resources, texts
from codewitness.analyses.lookup.linking import DEFINITIONS, meanings, shipped, unique_spelling
from codewitness.analyses.query.form import SORTS, Form, Has, Kind, Relation
from codewitness.analyses.query.planner import LANGUAGES_OWN_DECORATORS, linkable_labels
from codewitness.analyses.symbols import Symbol, listed
from codewitness.analyses.walking import step
from codewitness.english.costs import LAST_RESORT, PREFERRED, RARE, UNUSUAL
from codewitness.english.naming import Groups, Misfit, Naming, Unknowable, folder_of, holder_of, is_package_module

# After these, a word can hardly be anything but a name, so one that the index lacks is reported as missing.
_TAKE_ONLY_NAMES = ("calls", "called_by", "inherits", "inherited_by", "imports", "imported_by", "overrides", "defines")
_SEEKING = "where|def|declar|locat|find|file|module|go|jump|open|exist|there"
_MAY_BE_A_NAME = r"^(?![A-Z]+/\d|.$|\w+://)"
"""What is not a protocol, a lone letter or a URL."""
_BUILT_IN_TYPES = ("str", "int", "bool", "float", "bytes", "dict", "list", "string", "number", "void", "error")
_LOOKS_DESCRIPTIVE = r"[a-z]{3,}(?:est|ed|ing|ous|ive|ful|able|ible|al|ly|tion|ment|s)|slow|fast|old|new|bad|wrong"


def settled(naming: Naming, form: Form, relation: Relation | None, *, must_exist: bool = False) -> Form:
    """The form with one spelling for its name, place and all. Raises `Misfit` if it is no name for this slot."""
    written = form.symbol or ""
    if written.startswith("<") and written[1:-1].isalpha():
        raise Misfit("It is not clear what the question refers back to.")
    groups = naming.meanings(form, relation)
    if relation and groups and groups[0][0].label not in linkable_labels(form, relation) and relation != "within":
        raise _unfitting(written, groups[0][0])
    if form.where:
        return _placed(naming, form, relation, groups)
    if groups:
        return _plainest(naming, form, relation, groups)
    if (label := SORTS[form.kind].labels[0]) in resources.RESOURCES:
        return _missing_resource(naming, form, label)
    may_be_outside = relation is None or "External" in linkable_labels(form, relation)
    if may_be_outside and names.externals_under(naming.reader, written):
        return Form(symbol=written)
    return _missing(naming, form, relation, must_exist)


def _missing_resource(naming: Naming, form: Form, label: str) -> Form:
    """`the main table` describes, and `the user service` may be a class."""
    is_plain = form.symbol in naming.plain_words
    may_be_table = label == "Table" and naming.says("table") and not (form.symbol or "").endswith("ed")
    if is_plain and not (may_be_table and resources.of_labels(naming.reader, (label,))):
        raise Misfit(f"The index has no {form.kind} named `{form.symbol}`.")
    if naming.meanings(Form(symbol=form.symbol)) and label == "Topic":
        naming.cost += RARE
        return Form(symbol=form.symbol)
    if naming.is_blind_to(label):
        raise Unknowable(f"`{form.symbol}` is not in the index, which could not read every {form.kind}.")
    if label == "Package":
        _require_absent(naming, form.symbol or "")
    naming.cost += LAST_RESORT
    return form


def _require_absent(naming: Naming, written: str) -> None:
    """To say that a name does not exist, it must be nowhere in the text. A word such as `HTTP` has no set case."""
    if naming.files_named(written):
        raise Misfit(f"`{written}` is no code, so the index has no symbols of it.")
    spellings = (written, written.lower()) if written in naming.plain_words else (written,)
    if place := next((found for each in spellings for found in texts.occurrences(naming.reader, each)), None):
        raise Misfit(f"`{written}` is no symbol of the index, but it is in the text at {place.path}:{place.line}.")


def _missing(naming: Naming, form: Form, relation: Relation | None, must_exist: bool) -> Form:
    """Keeps a name that the index lacks, so that the answer reports it, unless it is likelier an ordinary word."""
    written = form.symbol or ""
    if other := meanings(naming.reader, written, (*DEFINITIONS, "External", "Folder")):
        is_mislabelled = form.kind != "code" and not naming.is_everyday(written) and other[0][0].label != "Module"
        if is_mislabelled and naming.meanings(Form(symbol=written), relation):
            naming.cost += RARE
            return Form(symbol=written)
        raise _unfitting(written, other[0][0])
    if written.rstrip("/") in naming.plain_words and (must_exist or not _may_be_missing(naming, form, relation)):
        raise _not_a_name(written)
    if not re.search(_MAY_BE_A_NAME, written) or written in names.all_decorators(naming.reader):
        raise Misfit(f"`{written}` is no name in the index.")
    _require_absent(naming, written)
    naming.cost += LAST_RESORT + RARE if must_exist else UNUSUAL
    return form


def spelling(naming: Naming, form: Form) -> str:
    """One string for a name, for an analysis that takes no kind beside it."""
    if form.kind == "external" or (not form.where and naming.labels(form) == {"External"}):
        return form.symbol or ""
    named = settled(naming, form, None)
    groups = naming.meanings(named)
    if named.kind == "route" and len(groups) > 1 and form.symbol in naming.plain_words:
        raise Unknowable(f"`{form.symbol}` fits {listed(f'`{group[0].name}`' for group in groups)}. Name one.")
    if body := _sole_implementation(naming, groups):
        return body
    is_narrowed = named.kind != "code" and len(groups) == 1
    return unique_spelling(naming.reader, groups[0][0]) if is_narrowed else named.symbol or ""


def _sole_implementation(naming: Naming, groups: Groups) -> str | None:
    """Where a name fits an interface's method and its one implementation, the implementation stands for both."""
    groups = shipped(naming.reader, groups)
    hops = step(naming.reader, [group[0] for group in groups], ("OVERRIDES",)) if len(groups) == 2 else []
    owners = step(naming.reader, [hop.reached for hop in hops], ("DEFINES",), backwards=True)
    is_pair = [hop.reached.kind for hop in owners] == ["interface"] and hops[0].reached in chain(*groups)
    return unique_spelling(naming.reader, hops[0].origin) if is_pair else None


def _may_be_missing(naming: Naming, form: Form, relation: Relation | None) -> bool:
    written, is_labelled = form.symbol or "", form.kind != "code"
    if written.isupper() and relation not in (None, "inherits", "reads_env"):
        return is_labelled
    if written[0].isupper():
        return is_labelled or relation not in ("within", "uses", "used_by")
    if naming.is_strained:
        return False
    if relation == "imports" or (relation == "within" and written.endswith("/")):
        return True
    if "-" in written or (naming.has_name and not is_labelled) or re.fullmatch(_LOOKS_DESCRIPTIVE, written):
        return False
    if relation is None:
        return naming.says("defin|declar")
    return relation in _TAKE_ONLY_NAMES or (relation == "within" and is_labelled and form.kind != "function")


def _plainest(naming: Naming, form: Form, relation: Relation | None, groups: Groups) -> Form:
    """Without the kind, where the name alone says as much. As a place, a package is its whole folder."""
    written, first = form.symbol or "", groups[0][0]
    if first.label in resources.RESOURCES:
        return Form(first.label.lower(), first.name if len(groups) == 1 and first.label != "Route" else written)
    is_everyday = naming.is_everyday(written) and form.kind == "code"
    is_sure = first.label in ("Function", "Class") or (relation == "imports" and first.label != "Folder")
    naming.has_guessed |= is_everyday and not is_sure
    if relation == "within" and first.label == "Function" and written in naming.plain_words and form.kind == "code":
        naming.cost += UNUSUAL
    if relation in ("calls", "called_by", "reaches", "uses") and (body := _sole_implementation(naming, groups)):
        return Form(symbol=body)
    is_whole = relation == "imported_by" or (relation == "imports" and "package" in naming.plain_words)
    # To depend on a package is to import anything in it.
    is_used = relation == "imports" and not naming.says("import")
    if first.label == "Folder" and len(groups) == 1 and (is_used or (is_whole and written in naming.plain_words)):
        return Form(symbol=first.qualified_name)
    is_place = form.kind == "code" and (is_used or relation == "within")
    if is_place and len(groups) == 1 and is_package_module(first, written):
        return Form(symbol=folder_of(first).qualified_name)
    if len(groups) == 1 and len(meanings(naming.reader, written, (first.label,))) > 1:
        return naming.form_of(first)
    return Form(symbol=written) if naming.meanings(Form(symbol=written), relation) == groups else form


def _placed(naming: Naming, form: Form, relation: Relation | None, groups: Groups) -> Form:
    """`save in cart.py` says which `save`, if there are several. Otherwise the place may narrow the answer."""
    namesakes = naming.meanings(form.but(where=()), relation)
    qualified = naming.qualified(form)
    if not groups:
        return _misplaced(naming, form, relation, bool(namesakes))
    naming.cost += PREFERRED if len(groups) < len(namesakes) or form.kind != "code" else UNUSUAL
    if qualified or len(groups) > 1:
        files = {group[0].path for group in groups}
        return Form(symbol=qualified or (f"{files.pop()}:{form.symbol}" if len(files) == 1 else form.symbol))
    return naming.form_of(groups[0][0])


def _misplaced(naming: Naming, form: Form, relation: Relation | None, is_elsewhere: bool) -> Form:
    qualified = naming.qualified(form)
    if qualified and "." not in (form.symbol or "") and (form.kind != "code" or not is_elsewhere):
        if form.kind == "code" and relation is None:
            naming.require_code(form.symbol or "")
        naming.cost += RARE if is_elsewhere else UNUSUAL
        return Form(symbol=qualified)
    settled(naming, holder_of(form), "within")
    if is_elsewhere:
        raise Misfit(f"There is no `{form.symbol}` in `{holder_of(form).symbol}`.")
    return settled(naming, form.but(where=()), relation)


def as_one_method(naming: Naming, form: Form) -> Form | None:
    """Namesakes that all implement one method are, to whoever calls it, that one method."""
    methods = [group[0] for group in shipped(naming.reader, naming.meanings(form))]
    hops = step(naming.reader, methods, ("OVERRIDES",)) if len(methods) > 2 else []
    is_one = len({*methods} - {hop.origin for hop in hops if hop.reached in methods}) == 1
    return Form("method", where=(Has("name", "=", form.symbol),)) if hops and is_one and not form.where else None


def check_value(naming: Naming, condition: Has, kind: Kind) -> None:
    """A plain word is taken for a decorator, a name or a type only if the index has it."""
    word = str(condition.value)
    is_unlisted = condition.property == "decorators" and word not in names.all_decorators(naming.reader)
    if is_unlisted and naming.labels(Form(symbol=word), "within") & {"Module", "Folder"}:
        raise Misfit(f"`{word}` is a place, and no decorator.")
    if is_unlisted and word[0].isupper() and naming.meanings(Form(symbol=word)):
        raise Unknowable(f"`{word}` decorates no class or function, and the index knows no other decorators.")
    if (condition.property, condition.test) == ("name", "=") and not names.exists(naming.reader, word):
        _require_absent(naming, word)
    if word not in naming.plain_words:
        return
    if condition.property == "decorators":
        if word not in (*LANGUAGES_OWN_DECORATORS, *names.all_decorators(naming.reader)):
            raise Misfit(f"Nothing is decorated with `{word}`.")
    elif condition.property in ("name", "return_type") and condition.test == "=":
        _check_word(naming, word, condition.property == "name", kind)


def _check_word(naming: Naming, word: str, is_name: bool, kind: Kind) -> None:
    labels = {symbol.label for symbol in names.named(naming.reader, word)}
    if labels and is_name and labels.isdisjoint(SORTS[kind].labels):
        raise Misfit(f"No {kind} is named `{word}`.")
    is_missing = not names.exists(naming.reader, word) and _may_be_missing(naming, Form(symbol=word), "defines")
    may_be_name = is_name and (labels or is_missing)
    if not (may_be_name or "Class" in labels or word in _BUILT_IN_TYPES or word[0].isupper()):
        raise _not_a_name(word)


def require_sought(naming: Naming, form: Form) -> None:
    """A bare phrase such as `the public API` does not ask for a module, nor `the error handler` for one in a test."""
    word, groups = form.symbol or "", naming.meanings(form)
    is_mere_phrase = naming.labels(form) <= {"Module"} and not naming.says(_SEEKING)
    if is_mere_phrase or (naming.is_everyday(word) and groups and not shipped(naming.reader, groups)):
        naming.require_code(word)


def _unfitting(written: str, found: Symbol) -> Misfit:
    article = "an" if found.kind[0] in "aeiou" else "a"
    return Misfit(f"`{written}` is {article} {found.kind}, which does not fit the rest of the question.")


def _not_a_name(word: str) -> Misfit:
    return Misfit(f"`{word}` is neither a name in the index nor a word that is understood here.")
