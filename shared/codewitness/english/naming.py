"""What the names of one reading may stand for in the index."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress

from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.lookup import names, resources, texts
from codewitness.analyses.lookup.linking import SUBJECTS, Unlinked, meanings, unique_spelling
from codewitness.analyses.query.form import SORTS, Form, Has, Kind, Related, Relation
from codewitness.analyses.query.planner import Planner, linkable_labels
from codewitness.analyses.query.terms import PLACES
from codewitness.analyses.symbols import Symbol
from codewitness.analyses.walking import step
from codewitness.english.conditions import IS_SCRIPT, IS_TEST
from codewitness.english.index_words import short_service_names
from codewitness.english.kinds import may_be
from codewitness.snapshot.reader import SnapshotReader

BY_MARKS = "The rows were found by names, decorators or text, which may miss some."
_BY_INJECTION = "Injection was read from constructors and annotations. What is fetched from a container is missed."

Groups = list[tuple[Symbol, ...]]
"""What a name may stand for, the overloads of each together."""


class Misfit(Exception):
    """A reading makes no sense of the index. The message says why."""


class Unknowable(Misfit):
    """A reading makes sense, but the index lacks its facts. A costlier reading would answer another question."""


class Naming:
    """What the fitting of one reading asks of the question's words and of the index, and what it has cost so far."""

    def __init__(
        self, reader: SnapshotReader, plain_words: Collection[str], *, is_strained: bool, has_name: bool
    ) -> None:
        self.reader = reader
        self.plain_words = plain_words
        """The words that were not written as code."""
        self.is_strained = is_strained
        """Whether the parse has already taken many liberties."""
        self.has_name = has_name
        """Whether some word of the question is surely a name."""
        self.cost = 0.0
        self.has_guessed = False
        """Whether an everyday word was taken for a file, a folder or a variable."""
        self.doubt = _BY_INJECTION if self.says("inject|autowir") else None
        """Why the rows may not be all, where something that the graph lacks is read from its marks."""
        self.is_direct = self.says("directly") and not self.says("indirectly")

    def says(self, pattern: str) -> bool:
        """Whether a plain word of the question begins as the regular expression does."""
        return any(re.match(pattern, word.lower()) for word in self.plain_words)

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
        written = self.qualified(form) or form.symbol or ""
        groups = meanings(self.reader, written, labels)
        if not groups and relation in (None, "within") and not is_resource:
            groups = meanings(self.reader, written, ("Folder",))
            if not groups and (service := short_service_names(self.reader).get(written)):
                groups = [(service,)]
        if len(groups) > 1:
            groups = self._likeliest(groups, form) or groups
        return self._held(groups, holder_of(form)) if form.where and written == form.symbol else groups

    def _is_go_package(self, path: str) -> bool:
        """The path of a Go package also fits a file such as `pkg/ui/ui.go`, but means the whole folder."""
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
        places = [folder_of(each) if is_package_module(each, holder.symbol or "") else each for each in found]
        return [group for group in groups if any(_holds(place, group[0]) for place in places)]

    def symbols(self, form: Form, relation: Relation | None = None) -> list[Symbol]:
        return [symbol for group in self.meanings(form, relation) for symbol in group] if form.symbol else []

    def labels(self, form: Form, relation: Relation | None = None) -> set[str]:
        if form.symbol is None:
            return set(SORTS[form.kind].labels)
        return {group[0].label for group in self.meanings(form, relation)}

    def form_of(self, symbol: Symbol) -> Form:
        """A name that fits this symbol and its overloads, and nothing else."""
        return Form(symbol=unique_spelling(self.reader, symbol))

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
        if not name or form.where or (name in self.plain_words and not name.isupper()):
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
        is_word = word in self.plain_words or (word.isalpha() and not word.islower() and labels <= {"Package"})
        if not is_word or form.where or form.kind == "table" or not labels <= {"External", "Variable", "Package"}:
            return []
        return [each for each in names.packages_with(self.reader, word) if each != word]

    def table_for(self, form: Form) -> Form | None:
        """`who reads comments` is about the table that holds them."""
        is_plural = form.kind == "code" and form.symbol in self.plain_words and (form.symbol or "").endswith("s")
        return form.but(kind="table") if is_plural and len(self.meanings(form.but(kind="table"))) == 1 else None

    def routes_at(self, form: Form) -> Form | None:
        """With no method, a URL stands for all of its routes."""
        routes = self.symbols(form) if (form.symbol or "").startswith("/") else []
        urls = {route.name.partition(" ")[2] for route in routes}
        return Form("route", where=(Has("url", "=", urls.pop()),)) if len(urls) == 1 and len(routes) > 1 else None

    def is_target(self, form: Form, *relationships: str) -> bool:
        return bool(step(self.reader, self.symbols(form), relationships, backwards=True))

    def is_model(self, form: Form) -> bool:
        """Whether it names a class that maps to a table."""
        return bool(step(self.reader, self.symbols(form), ("MAPS_TO",)))

    def is_only_a_decorator(self, form: Form, holder: Kind) -> bool:
        """Whether, in `with lru_cache`, the name decorates something and no such holder has a member of that name."""
        if form.kind != "code" or form.where or form.symbol not in names.all_decorators(self.reader):
            return False
        hops = step(self.reader, names.named(self.reader, form.symbol or ""), ("DEFINES",), backwards=True)
        return not (self.says("defin|declar") or may_be(holder, (hop.reached.label for hop in hops)))

    def is_never_local(self, form: Form) -> bool:
        """Whether it names only classes and functions, none of them inside a function."""
        found = self.symbols(form)
        holders = {hop.reached.label for hop in step(self.reader, found, ("DEFINES",), backwards=True)}
        return bool(holders) and "Function" not in holders and all(each.label != "Variable" for each in found)

    def is_everyday(self, word: str) -> bool:
        return word in self.plain_words and word.islower()

    def require_code(self, word: str) -> None:
        if word in self.plain_words:
            raise Misfit(f"`{word}` was not understood. If it is a name, put it in backticks.")

    def qualified(self, form: Form) -> str | None:
        """`save of Cart` is `Cart.save`, which also finds a method that Cart inherits."""
        if not form.where:
            return None
        holder = holder_of(form)
        found = self.labels(holder, "within")
        is_surely_a_name = holder.kind != "code" or holder.symbol not in self.plain_words
        is_class = found == {"Class"} or (not found and is_surely_a_name)
        if not is_class or (re.search(r"/|\.\w{1,4}$", holder.symbol or "") and not found):
            return None
        owners = self.meanings(holder, "within")
        owner = unique_spelling(self.reader, owners[0][0]) if holder.where and len(owners) == 1 else holder.symbol
        return f"{owner}.{form.symbol}"


def holder_of(form: Form) -> Form:
    place, *others = form.where
    if others or not isinstance(place, Related) or place.relation != "within" or place.to.symbol is None:
        raise Misfit(f"`{form.symbol}` names one thing, and takes no conditions here.")
    return place.to


def is_package_module(symbol: Symbol, written: str) -> bool:
    """Whether the module was found by the name of its folder."""
    return symbol.label == "Module" and symbol.name not in written and "/" in (symbol.path or "")


def folder_of(module: Symbol) -> Symbol:
    return names.folder(module.project, (module.path or "").rpartition("/")[0])


def _holds(holder: Symbol, member: Symbol) -> bool:
    if member.path is None:
        return holder.label == "External"
    if holder.label in PLACES:
        return member.project == holder.project and (not holder.path or member.path.startswith(f"{holder.path}/"))
    is_nested = member.qualified_name.startswith(holder.qualified_name) and member != holder
    return member.path == holder.path and (holder.label == "Module" or is_nested)
