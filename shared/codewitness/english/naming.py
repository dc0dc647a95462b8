"""Decides whether a word of a question is a name, and which part of the question says where that name is."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.lookup import names, resources, texts
from codewitness.analyses.lookup.linking import ANYTHING, SUBJECTS, Unlinked, meanings, shipped, unique_spelling
from codewitness.analyses.query.form import SORTS, Form, Has, Kind, Related, Relation
from codewitness.analyses.query.planner import LANGUAGES_OWN_DECORATORS, Planner, linkable_labels
from codewitness.analyses.query.terms import PLACES
from codewitness.analyses.symbols import Symbol, listed
from codewitness.analyses.walking import step
from codewitness.english.costs import LAST_RESORT, PREFERRED, RARE, UNUSUAL
from codewitness.english.index_words import short_service_names
from codewitness.english.parts import IS_SCRIPT, IS_TEST

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

# After these, a word can hardly be anything but a name, so one that the index lacks is reported as missing.
_TAKE_ONLY_NAMES = ("calls", "called_by", "inherits", "inherited_by", "imports", "imported_by", "overrides", "defines")
_SEEKING = "where|def|declar|locat|find|file|module|go|jump|open|exist|there"
_MAY_BE_A_NAME = r"^(?![A-Z]+/\d|.$|\w+://)"
"""What is not a protocol, a lone letter or a URL."""
_BUILT_IN_TYPES = ("str", "int", "bool", "float", "bytes", "dict", "list", "string", "number", "void", "error")
BY_MARKS = "The rows were found by names, decorators or text, which may miss some."
_BY_INJECTION = "Injection was read from constructors and annotations. What is fetched from a container is missed."
_LOOKS_DESCRIPTIVE = r"[a-z]{3,}(?:est|ed|ing|ous|ive|ful|able|ible|al|ly|tion|ment|s)|slow|fast|old|new|bad|wrong"

Groups = list[tuple[Symbol, ...]]
"""What a name may stand for, the overloads of each together."""


class Misfit(Exception):
    """A reading makes no sense of the index. The message says why."""


class Unknowable(Misfit):
    """A reading makes sense, but the index lacks its facts. A dearer one would only be another question."""


class Naming:
    def __init__(
        self, reader: SnapshotReader, plain_words: Collection[str], *, is_strained: bool, has_name: bool
    ) -> None:
        """`plain_words` were not marked as code. One is not taken for a missing name by a reading that `is_strained`,
        nor, unless it is labelled, in a question that `has_name` elsewhere.
        """
        self.reader = reader
        self._has_name = has_name
        self._is_strained = is_strained
        self._plain_words = plain_words
        self.cost = 0.0
        self.has_guessed = False
        """Whether an everyday word was taken for a file, a folder or a variable."""
        self.doubt = _BY_INJECTION if self.says("inject|autowir") else None
        """Why the rows may not be all, where something that the graph lacks is read from its marks."""
        self.is_direct = self.says("directly") and not self.says("indirectly")

    def says(self, pattern: str) -> bool:
        """Whether a plain word of the question begins as the regular expression does."""
        return any(re.match(pattern, word.lower()) for word in self._plain_words)

    def has_files(self, ending: str) -> bool:
        return any(path.endswith(ending) for each in self.reader.snapshots for path in self.reader.paths(each.project))

    def files_named(self, name: str) -> list[str]:
        """Also those that have no symbols. One at that very path hides the others."""
        paths = [path for each in self.reader.snapshots for path in self.reader.stored_paths(each.project)]
        return [name] if name in paths else [path for path in paths if path.endswith(f"/{name}")]

    def has_unnamed_tests(self, *places: Related) -> bool:
        """A test of Jest or the like is a callback, and the graph gives what it does to its file."""
        return self.exists(Form("module", where=(IS_TEST, IS_SCRIPT, *places)))

    def meanings(self, form: Form, relation: Relation | None = None) -> Groups:
        """What a named form may stand for, in the place that the question gives for it."""
        labels, is_resource = linkable_labels(form, relation), SORTS[form.kind].labels[0] in resources.RESOURCES
        if is_resource:
            labels = SORTS[form.kind].labels
        elif re.fullmatch(r"[^/].*/", form.symbol or "") or self._is_go_package(form.symbol or ""):
            labels = ("Folder",)
        elif relation is None:
            labels += ("External",)
        written = self._qualified(form) or form.symbol or ""
        groups = meanings(self.reader, written, labels)
        if not groups and relation in (None, "within") and not is_resource:
            groups = meanings(self.reader, written, ("Folder",))
            if not groups and (service := short_service_names(self.reader).get(written)):
                groups = [(service,)]
        if len(groups) > 1:
            groups = self._likeliest(groups, form) or groups
        return self._held(groups, _holder(form)) if form.where and written == form.symbol else groups

    def _is_go_package(self, path: str) -> bool:
        """Its path also fits a file such as `pkg/ui/ui.go`, but means the whole folder."""
        files = (file for each in self.reader.snapshots for file in self.reader.paths(each.project))
        return "/" in path and any(file.endswith(".go") and file.rpartition("/")[0] == path for file in files)

    def _likeliest(self, groups: Groups, form: Form) -> Groups:
        """Of namesakes, the interface if one is asked for, and the folder that is a service."""
        kinds = SORTS[form.kind].kinds if form.kind != "class" else ()
        services = {each.path for each in resources.of_labels(self.reader, ("Service",))}
        is_of_folders = all(group[0].label == "Folder" for group in groups)
        return [each for each in groups if each[0].kind in kinds or (is_of_folders and each[0].path in services)]

    def _held(self, groups: Groups, holder: Form) -> Groups:
        found = self.symbols(holder, "within")
        places = [_folder_of(each) if _is_package(each, holder.symbol or "") else each for each in found]
        return [group for group in groups if any(_holds(place, group[0]) for place in places)]

    def symbols(self, form: Form, relation: Relation | None = None) -> list[Symbol]:
        return [symbol for group in self.meanings(form, relation) for symbol in group] if form.symbol else []

    def labels(self, form: Form, relation: Relation | None = None) -> set[str]:
        if form.symbol is None:
            return set(SORTS[form.kind].labels)
        return {group[0].label for group in self.meanings(form, relation)}

    def members(self, form: Form) -> tuple[Symbol, ...]:
        planner = Planner(self.reader)
        return planner.members(planner.plan(form))

    def count(self, form: Form) -> int:
        planner = Planner(self.reader)
        with suppress(Unlinked):
            return len(planner.vertices(planner.plan(form)))
        return 0

    def exists(self, form: Form) -> bool:
        return self.count(form) > 0

    def is_blind_to(self, label: str) -> bool:
        return GapCheck(self.reader).all_of((label,)).is_blind

    def occurs(self, text: str) -> bool:
        return any(texts.occurrences(self.reader, text))

    def is_unknown(self, form: Form) -> bool:
        """Whether it is written as code, and names nothing in the index."""
        name = form.symbol or ""
        if not name or form.where or (name in self._plain_words and not name.isupper()):
            return False
        return not (meanings(self.reader, name, (*SUBJECTS, "Folder")) or names.externals_under(self.reader, name))

    def is_package(self, form: Form) -> bool:
        """Whether it names a module or package outside the project, and not something in one."""
        if form.symbol is None or not self.labels(form) <= {"External", "Variable", "Package"}:
            return False
        if self.other_packages(form):
            return True
        found = names.externals_under(self.reader, form.symbol)
        is_imported = step(self.reader, found, ("IMPORTS",), backwards=True)
        itself = [each for each in found if each.qualified_name == form.symbol]
        return bool(is_imported) and not step(self.reader, itself, ("CALLS",), backwards=True)

    def other_packages(self, form: Form) -> list[str]:
        """A plain word such as `grpc` also stands for the packages that other languages have for it."""
        word = form.symbol or ""
        labels = self.labels(form)
        is_word = word in self._plain_words or (word.isalpha() and not word.islower() and labels <= {"Package"})
        if not is_word or form.where or form.kind == "table" or not labels <= {"External", "Variable", "Package"}:
            return []
        return [each for each in names.packages_with(self.reader, word) if each != word]

    def table_for(self, form: Form) -> Form | None:
        """`who reads comments` is about the table that holds them."""
        is_plural = form.kind == "code" and form.symbol in self._plain_words and (form.symbol or "").endswith("s")
        return form.but(kind="table") if is_plural and len(self.meanings(form.but(kind="table"))) == 1 else None

    def routes_at(self, form: Form) -> Form | None:
        """With no method, a URL stands for all of its routes."""
        routes = self.symbols(form) if (form.symbol or "").startswith("/") else []
        urls = {route.name.partition(" ")[2] for route in routes}
        return Form("route", where=(Has("url", "=", urls.pop()),)) if len(routes) > len(urls) == 1 else None

    def is_target(self, form: Form, *relationships: str) -> bool:
        return bool(step(self.reader, self.symbols(form), relationships, backwards=True))

    def is_model(self, form: Form) -> bool:
        """Whether it names a class that maps to a table."""
        return bool(step(self.reader, self.symbols(form), ("MAPS_TO",)))

    def settled(self, form: Form, relation: Relation | None, *, must_exist: bool = False) -> Form:
        """The form with one spelling for its name, place and all. Raises `Misfit` if it is no name for this slot."""
        written = form.symbol or ""
        if written.startswith("<") and written[1:-1].isalpha():
            raise Misfit("It is not clear what the question refers back to.")
        groups = self.meanings(form, relation)
        if relation and groups and groups[0][0].label not in linkable_labels(form, relation) and relation != "within":
            raise Misfit(f"`{written}` is {_article(groups[0][0].kind)}, which does not fit the rest of the question.")
        if form.where:
            return self._placed(form, relation, groups)
        if groups:
            return self._plainest(form, relation, groups)
        if (label := SORTS[form.kind].labels[0]) in resources.RESOURCES:
            return self._missing_resource(form, label)
        may_be_outside = relation is None or "External" in linkable_labels(form, relation)
        if may_be_outside and names.externals_under(self.reader, written):
            return Form(symbol=written)
        return self._missing(form, relation, must_exist)

    def _missing_resource(self, form: Form, label: str) -> Form:
        """`the main table` describes, and `the user service` may be a class."""
        is_plain = form.symbol in self._plain_words
        may_be_table = label == "Table" and self.says("table") and not (form.symbol or "").endswith("ed")
        if is_plain and not (may_be_table and resources.of_labels(self.reader, (label,))):
            raise Misfit(f"The index has no {form.kind} named `{form.symbol}`.")
        if self.meanings(Form(symbol=form.symbol)) and label == "Topic":
            self.cost += RARE
            return Form(symbol=form.symbol)
        if self.is_blind_to(label):
            raise Unknowable(f"`{form.symbol}` is not in the index, which could not read every {form.kind}.")
        if label == "Package":
            self._require_absent(form.symbol or "")
        self.cost += LAST_RESORT
        return form

    def _require_absent(self, written: str) -> None:
        """To say that a name does not exist, it must be nowhere in the text. A word such as `HTTP` has no set case."""
        if self.files_named(written):
            raise Misfit(f"`{written}` is no code, so the index has no symbols of it.")
        spellings = (written, written.lower()) if written in self._plain_words else (written,)
        if place := next((found for each in spellings for found in texts.occurrences(self.reader, each)), None):
            raise Misfit(f"`{written}` is no symbol of the index, but it is in the text at {place.path}:{place.line}.")

    def _missing(self, form: Form, relation: Relation | None, must_exist: bool) -> Form:
        """A name that does not fit its slot is kept where the answer should report it as missing."""
        written = form.symbol or ""
        if other := meanings(self.reader, written, (*ANYTHING, "Folder")):
            is_mislabelled = form.kind != "code" and not self._is_everyday(written) and other[0][0].label != "Module"
            if is_mislabelled and self.meanings(Form(symbol=written), relation):
                self.cost += RARE
                return Form(symbol=written)
            raise Misfit(f"`{written}` is {_article(other[0][0].kind)}, which does not fit the rest of the question.")
        if written.rstrip("/") in self._plain_words and (must_exist or not self._may_be_missing(form, relation)):
            raise Misfit(f"`{written}` is neither a name in the index nor a word that is understood here.")
        if not re.search(_MAY_BE_A_NAME, written) or written in names.all_decorators(self.reader):
            raise Misfit(f"`{written}` is no name in the index.")
        self._require_absent(written)
        self.cost += LAST_RESORT + RARE if must_exist else UNUSUAL
        return form

    def spelling(self, form: Form) -> str:
        """One string for a name, for an analysis that takes no kind beside it."""
        if form.kind == "external" or (not form.where and self.labels(form) == {"External"}):
            return form.symbol or ""
        settled = self.settled(form, None)
        groups = self.meanings(settled)
        if settled.kind == "route" and len(groups) > 1 and form.symbol in self._plain_words:
            raise Unknowable(f"`{form.symbol}` fits {listed(f'`{group[0].name}`' for group in groups)}. Name one.")
        if body := self.sole_implementation(groups):
            return body
        is_narrowed = settled.kind != "code" and len(groups) == 1
        return unique_spelling(self.reader, groups[0][0]) if is_narrowed else settled.symbol or ""

    def sole_implementation(self, groups: Groups) -> str | None:
        """Of an interface's method and its one implementation, the second also stands for what is done to the first."""
        groups = shipped(self.reader, groups)
        hops = step(self.reader, [group[0] for group in groups], ("OVERRIDES",)) if len(groups) == 2 else []
        owners = step(self.reader, [hop.reached for hop in hops], ("DEFINES",), backwards=True)
        is_pair = [hop.reached.kind for hop in owners] == ["interface"] and hops[0].reached in chain(*groups)
        return unique_spelling(self.reader, hops[0].origin) if is_pair else None

    def family(self, form: Form) -> Form | None:
        """Namesakes that all implement one method are, to whoever calls it, that one method."""
        methods = [group[0] for group in shipped(self.reader, self.meanings(form))]
        hops = step(self.reader, methods, ("OVERRIDES",)) if len(methods) > 2 else []
        is_one = len({*methods} - {hop.origin for hop in hops if hop.reached in methods}) == 1
        return Form("method", where=(Has("name", "=", form.symbol),)) if hops and is_one and not form.where else None

    def check_value(self, condition: Has, kind: Kind) -> None:
        """A plain word is taken for a decorator, a name or a type only if the index has it."""
        word = str(condition.value)
        is_unlisted = condition.property == "decorators" and word not in names.all_decorators(self.reader)
        if is_unlisted and self.labels(Form(symbol=word), "within") & {"Module", "Folder"}:
            raise Misfit(f"`{word}` is a place, and no decorator.")
        if is_unlisted and word[0].isupper() and self.meanings(Form(symbol=word)):
            raise Unknowable(f"`{word}` decorates no class or function, and the index knows no other decorators.")
        if (condition.property, condition.test) == ("name", "=") and not names.exists(self.reader, word):
            self._require_absent(word)
        if word not in self._plain_words:
            return
        if condition.property == "decorators":
            if word not in (*LANGUAGES_OWN_DECORATORS, *names.all_decorators(self.reader)):
                raise Misfit(f"Nothing is decorated with `{word}`.")
        elif condition.property in ("name", "return_type") and condition.test == "=":
            self._check_word(word, condition.property == "name", kind)

    def is_only_a_decorator(self, form: Form, holder: Kind) -> bool:
        """Whether, in `with lru_cache`, the name decorates something and no such holder has a member of that name."""
        if form.kind != "code" or form.where or form.symbol not in names.all_decorators(self.reader):
            return False
        hops = step(self.reader, names.named(self.reader, form.symbol or ""), ("DEFINES",), backwards=True)
        return not (self.says("defin|declar") or any(hop.reached.label in SORTS[holder].labels for hop in hops))

    def is_never_local(self, form: Form) -> bool:
        """Whether it names only classes and functions, none of them inside a function."""
        found = self.symbols(form)
        holders = {hop.reached.label for hop in step(self.reader, found, ("DEFINES",), backwards=True)}
        return bool(holders) and "Function" not in holders and all(each.label != "Variable" for each in found)

    def _check_word(self, word: str, is_name: bool, kind: Kind) -> None:
        labels = {symbol.label for symbol in names.named(self.reader, word)}
        if labels and is_name and labels.isdisjoint(SORTS[kind].labels):
            raise Misfit(f"No {kind} is named `{word}`.")
        is_missing = not names.exists(self.reader, word) and self._may_be_missing(Form(symbol=word), "defines")
        may_be_name = is_name and (labels or is_missing)
        if not (may_be_name or "Class" in labels or word in _BUILT_IN_TYPES or word[0].isupper()):
            raise Misfit(f"`{word}` is neither a name in the index nor a word that is understood here.")

    def require_sought(self, form: Form) -> None:
        """A phrase that asks nothing, as `the public API`, seeks no module. Nor is `the error handler` a test's."""
        word, groups = form.symbol or "", self.meanings(form)
        is_idle = self.labels(form) <= {"Module"} and not self.says(_SEEKING)
        if is_idle or (self._is_everyday(word) and groups and not shipped(self.reader, groups)):
            self.require_code(word)

    def _is_everyday(self, word: str) -> bool:
        return word in self._plain_words and word.islower()

    def require_code(self, word: str) -> None:
        if word in self._plain_words:
            raise Misfit(f"`{word}` was not understood. If it is a name, put it in backticks.")

    def _may_be_missing(self, form: Form, relation: Relation | None) -> bool:
        written, is_labelled = form.symbol or "", form.kind != "code"
        if written.isupper() and relation not in (None, "inherits", "reads_env"):
            return is_labelled
        if written[0].isupper():
            return is_labelled or relation not in ("within", "uses", "used_by")
        if self._is_strained:
            return False
        if relation == "imports" or (relation == "within" and written.endswith("/")):
            return True
        if "-" in written or (self._has_name and not is_labelled) or re.fullmatch(_LOOKS_DESCRIPTIVE, written):
            return False
        if relation is None:
            return self.says("defin|declar")
        return relation in _TAKE_ONLY_NAMES or (relation == "within" and is_labelled and form.kind != "function")

    def _plainest(self, form: Form, relation: Relation | None, groups: Groups) -> Form:
        """Without the kind, where the name alone says as much. As a place, a package is its whole folder."""
        written, first = form.symbol or "", groups[0][0]
        if first.label in resources.RESOURCES:
            return Form(first.label.lower(), first.name if len(groups) == 1 and first.label != "Route" else written)
        is_everyday = self._is_everyday(written) and form.kind == "code"
        is_sure = first.label in ("Function", "Class") or (relation == "imports" and first.label != "Folder")
        self.has_guessed |= is_everyday and not is_sure
        if relation == "within" and first.label == "Function" and written in self._plain_words and form.kind == "code":
            self.cost += UNUSUAL
        if relation in ("calls", "called_by", "reaches", "uses") and (body := self.sole_implementation(groups)):
            return Form(symbol=body)
        is_whole = relation == "imported_by" or (relation == "imports" and "package" in self._plain_words)
        # To depend on a package is to import anything in it.
        is_used = relation == "imports" and not self.says("import")
        if first.label == "Folder" and len(groups) == 1 and (is_used or (is_whole and written in self._plain_words)):
            return Form(symbol=first.qualified_name)
        if (
            (is_used or relation == "within")
            and form.kind == "code"
            and _is_package(first, written)
            and len(groups) == 1
        ):
            return Form(symbol=_folder_of(first).qualified_name)
        if len(groups) == 1 < len(meanings(self.reader, written, (first.label,))):
            return Form(symbol=unique_spelling(self.reader, first))
        return Form(symbol=written) if self.meanings(Form(symbol=written), relation) == groups else form

    def _qualified(self, form: Form) -> str | None:
        """`save of Cart` is `Cart.save`, which also finds a method that Cart inherits."""
        if not form.where:
            return None
        holder = _holder(form)
        found = self.labels(holder, "within")
        is_class = found == {"Class"} or (
            not found and (holder.kind != "code" or (holder.symbol or "") not in self._plain_words)
        )
        if not is_class or (re.search(r"/|\.\w{1,4}$", holder.symbol or "") and not found):
            return None
        owners = self.meanings(holder, "within")
        owner = unique_spelling(self.reader, owners[0][0]) if holder.where and len(owners) == 1 else holder.symbol
        return f"{owner}.{form.symbol}"

    def _placed(self, form: Form, relation: Relation | None, groups: Groups) -> Form:
        """`save in cart.py` says which `save`, if there are several. Otherwise the place sooner narrows the answer."""
        namesakes = self.meanings(form.but(where=()), relation)
        qualified = self._qualified(form)
        if not groups:
            return self._misplaced(form, relation, bool(namesakes))
        self.cost += PREFERRED if len(groups) < len(namesakes) or form.kind != "code" else UNUSUAL
        if qualified or len(groups) > 1:
            files = {group[0].path for group in groups}
            return Form(symbol=qualified or (f"{files.pop()}:{form.symbol}" if len(files) == 1 else form.symbol))
        return Form(symbol=unique_spelling(self.reader, groups[0][0]))

    def _misplaced(self, form: Form, relation: Relation | None, is_elsewhere: bool) -> Form:
        qualified = self._qualified(form)
        if qualified and "." not in (form.symbol or "") and (form.kind != "code" or not is_elsewhere):
            if form.kind == "code" and relation is None:
                self.require_code(form.symbol or "")
            self.cost += RARE if is_elsewhere else UNUSUAL
            return Form(symbol=qualified)
        self.settled(_holder(form), "within")
        if is_elsewhere:
            raise Misfit(f"There is no `{form.symbol}` in `{_holder(form).symbol}`.")
        return self.settled(form.but(where=()), relation)


def _holder(form: Form) -> Form:
    place, *others = form.where
    if others or not isinstance(place, Related) or place.relation != "within" or place.to.symbol is None:
        raise Misfit(f"`{form.symbol}` names one thing, and takes no conditions here.")
    return place.to


def _is_package(symbol: Symbol, written: str) -> bool:
    """Whether the module was found by the name of its folder."""
    return symbol.label == "Module" and symbol.name not in written and "/" in (symbol.path or "")


def _folder_of(module: Symbol) -> Symbol:
    return names.folder(module.project, (module.path or "").rpartition("/")[0])


def _holds(holder: Symbol, member: Symbol) -> bool:
    if member.path is None:
        return holder.label == "External"
    if holder.label in PLACES:
        return member.project == holder.project and (not holder.path or member.path.startswith(f"{holder.path}/"))
    is_nested = member.qualified_name.startswith(holder.qualified_name) and member != holder
    return member.path == holder.path and (holder.label == "Module" or is_nested)


def _article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
