"""Django's models, managers and querysets, and the forms and views that save a model."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from functools import partial
from typing import ClassVar

from msgspec.structs import replace

from codewitness.frameworks import classes
from codewitness.frameworks.tables.expressions import classes_of, is_assigned_twice, is_chosen, own_classes
from codewitness.frameworks.tables.findings import (
    ANY_MODEL,
    Access,
    Alias,
    Creation,
    Finding,
    Model,
    Option,
    Relation,
    Scope,
    key_of,
    table_key,
)
from codewitness.frameworks.tables.orm import Orm, Subject, by_side, with_variants, words
from codewitness.frameworks.terms import (
    HOLE,
    Term,
    calls_in,
    lineage,
    once_per_symbol,
    returned,
    terms_in,
    text_of,
)
from codewitness.graph.facts import Op, Role
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import External, Instance, Namespace, Type, instance_of

_MODELS = words(
    """django.Model django.AbstractUser django.AbstractBaseUser django.AbstractBaseSession django.PermissionsMixin
    django_extensions.TimeStampedModel model_utils.TimeStampedModel mptt.MPTTModel polymorphic.PolymorphicModel
    treebeard.MP_Node treebeard.NS_Node treebeard.AL_Node taggit.TagBase taggit.TaggedItemBase
    taggit.GenericTaggedItemBase wagtail.Page wagtail.Orderable"""
)
_MANAGERS = words("django.Manager django.QuerySet django.BaseUserManager django.UserManager")
_SAVERS = words("django.ModelForm rest_framework.ModelSerializer rest_framework.HyperlinkedModelSerializer")
_WRITING_VIEWS = words(
    """django.CreateView django.UpdateView django.DeleteView django.ModelAdmin rest_framework.ModelViewSet
    rest_framework.CreateModelMixin rest_framework.UpdateModelMixin rest_framework.DestroyModelMixin
    rest_framework.CreateAPIView rest_framework.UpdateAPIView rest_framework.DestroyAPIView
    rest_framework.ListCreateAPIView rest_framework.RetrieveUpdateAPIView rest_framework.RetrieveDestroyAPIView
    rest_framework.RetrieveUpdateDestroyAPIView"""
)
_READING_VIEWS = words("django.ListView django.DetailView django.UpdateView django.DeleteView django.ModelAdmin")
_SHORTCUTS = words("get_object_or_404 get_list_or_404 aget_object_or_404 aget_list_or_404")
_AUTH = {f"django.contrib.auth.models.{name}": f"auth_{name.lower()}" for name in ("User", "Group", "Permission")}
_USER = key_of("django", "<the user model>")


_with_async = partial(with_variants, pattern="a{}")


class Django(Orm):
    name = "django"
    describes_tables = True
    is_lazy = True
    builds = words(
        """all filter exclude order_by annotate alias distinct only defer using select_for_update reverse union
        get_queryset extra"""
    )
    finds = _SHORTCUTS | _with_async("get first last latest earliest iterator get_or_create update_or_create raw")
    reads = words("values values_list dates datetimes") | _with_async("count exists aggregate in_bulk refresh_from_db")
    writes = _with_async(
        "save delete create update bulk_create bulk_update get_or_create update_or_create create_user create_superuser"
    )
    links = _with_async("add remove set clear")
    keeps = words("objects _default_manager _base_manager db_manager none")
    loads = words("select_related prefetch_related")
    distinctive = _with_async("save delete bulk_create bulk_update get_or_create update_or_create") | _SHORTCUTS
    repository_types = words("QuerySet Manager RelatedManager")
    sides = by_side(
        key="ForeignKey OneToOneField ParentalKey",
        many_to_many="ManyToManyField TaggableManager",
        reverse="GenericRelation",
    )
    built_in: ClassVar[Mapping[str, str]] = {table: name for name, table in _AUTH.items()}
    _verbs = builds | finds | reads | links | loads | writes - {"save", "delete"}

    def is_model(self, symbol: Symbol) -> bool:
        return bool(classes.outside_bases(symbol) & _MANAGERS) or _is_model(symbol)

    def declarations(self) -> Iterator[Finding]:
        for binding in self.file.scope.names.get("AUTH_USER_MODEL", ()):
            # An app may keep a copy of the setting under the same name.
            if not _is_user_setting(value := Term(self.file, binding.value)):
                yield Alias(_USER, _named(value.text()))
        for call in calls_in(self.file, ("CreateModel",)):
            app = posixpath.basename(posixpath.dirname(self.file.folder))
            yield Creation(_named(f"{app}.{text_of(call.argument(0, 'name'))}"), self.file.path)
        for symbol in classes.classes_in(self.file):
            bases = classes.outside_bases(symbol) if symbol.definition.bases else set()
            if bases and _is_model(symbol):
                yield from self._model(symbol, bases)
            elif "django.AppConfig" in bases and (label := classes.attributes(symbol).get("label")):
                yield Option(self.name, self.file.folder, label.text())
            elif bases & (_READING_VIEWS | _WRITING_VIEWS):
                yield from self._view(symbol, bases)

    def _model(self, symbol: Symbol, bases: set[str]) -> Iterator[Finding]:
        meta = _meta(symbol)
        if classes.flag(meta.get("abstract")):
            yield self.model(symbol, mapping="none")
            return
        if classes.flag(meta.get("proxy")):
            yield self.model(symbol, mapping="inherited")
            return
        label = text_of(meta.get("app_label"))
        table = text_of(meta.get("db_table")) or (label and f"{label}_{symbol.name.lower()}")
        yield self.model(symbol, table=table)
        yield Alias(_USER, table_key("auth_user"), is_default=True)
        for each in self.built_in:
            yield Alias(_named(each.replace("_", ".")), table_key(each), is_default=True)
        yield Alias(_named(f"{label or posixpath.basename(_app_of(self.file.path))}.{symbol.name}"), symbol.id)
        yield from self._relations(symbol, bases)

    def _relations(self, symbol: Symbol, bases: set[str]) -> Iterator[Finding]:
        base = Term(self.file, symbol.definition.bases[0])
        for each in lineage(symbol):
            if each is symbol or classes.flag(_meta(each).get("abstract")):
                for name, value in classes.attributes(each).items():
                    yield from self._field(symbol, name, value)
                # Of a field that each branch of an `if` declares, only the first is read.
                for value in _later_values(each):
                    if value.method.endswith(tuple(self.sides)):
                        yield self.relation(symbol.id, "", "", value, "key")
            elif each.definition.bases and _is_model(each) and not classes.flag(_meta(each).get("proxy")):
                # A model that derives from one with a table has a hidden one-to-one field.
                yield self.relation(symbol.id, "", each.id, base, "key", inverse=symbol.name.lower())
                return
        if bases & {"django.AbstractUser", "django.PermissionsMixin"}:
            for name, table in (("groups", "auth_group"), ("user_permissions", "auth_permission")):
                yield self.relation(symbol.id, name, table_key(table), base, "many_to_many", join_table="")

    def _field(self, model: Symbol, name: str, value: Term) -> Iterator[Finding]:
        if not value.is_call:
            return
        # A function of the project may make the field.
        if (result := returned(value)) and result.origin().method.endswith(tuple(self.sides)):
            value = result.origin()
        made = [each for term in (value, value.receiver) for each in classes_of(term.value)]
        # Libraries and projects derive their own fields, as in `TreeForeignKey`.
        spellings = [value.method, *(base for each in made for base in classes.outside_bases(each))]
        if kind := next((each for spelling in spellings for each in self.sides if spelling.endswith(each)), None):
            yield self._relation(model, name, value, kind)
            return
        managers = [each for each in made if classes.outside_bases(each) & _MANAGERS]
        yield from (Alias(each.id, model.id) for each in managers)
        if managers or value.method.endswith(("Manager", "as_manager")):
            yield Scope(model.id, name)

    def _relation(self, model: Symbol, name: str, field: Term, kind: str) -> Relation:
        default_inverse = model.name.lower() + ("" if kind == "OneToOneField" else "_set")
        inverse = text_of(field.argument(None, "related_name")) or default_inverse
        relation = self.relation(model.id, name, self._target(model, field), field, self.sides[kind], inverse=inverse)
        if through := field.argument(None, "through"):
            return replace(relation, join_model=self._referred(through))
        if kind == "ManyToManyField":
            return replace(relation, join_table=text_of(field.argument(None, "db_table")))
        return relation

    def _target(self, model: Symbol, field: Term) -> str:
        given = field.argument(0, "to")
        if given is None or field.method == "GenericForeignKey":
            return {"GenericForeignKey": ANY_MODEL, "TaggableManager": _named("taggit.Tag")}.get(field.method, "")
        return model.id if given.op == Op.STRING and given.text() == "self" else self._referred(given)

    def _referred(self, given: Term) -> str:
        if given.expr.text == "AUTH_USER_MODEL" or _is_user_setting(given):
            return _USER
        if is_chosen(given):
            return ""
        if HOLE not in given.text():
            return _named(given.text())
        return self.model_in(given) or next(map(_named, given.names()), "")

    def _view(self, symbol: Symbol, bases: set[str]) -> Iterator[Access]:
        """A generic view reads and writes through code that is Django's."""
        own, registered = classes.attributes(symbol), classes.option(classes.decorator(symbol, "register"), 0)
        named = (own.get(name) for name in ("model", "queryset", "serializer_class", "form_class"))
        subjects = (self.subject(each) or self._saved_by(each) for each in (*named, registered) if each)
        if subject := next(filter(None, subjects), None):
            for label, views in (("READS", _READING_VIEWS), ("WRITES", _WRITING_VIEWS)):
                if bases & views:
                    yield Access(self.name, label, symbol.id, self.file.path, symbol.definition.start_line, *subject)

    def _saved_by(self, form: Term) -> Subject | None:
        for made in own_classes(form.value):
            if classes.outside_bases(made) & _SAVERS:
                model = next(filter(None, (_meta(each).get("model") for each in lineage(made))), None)
                return self.subject(model)
        return None

    def subjects(self, call: Term) -> list[Subject]:
        method = call.method
        if method in _SHORTCUTS:
            return self.subjects_in(call.argument(0, "klass"))
        if method == "save" and classes.flag(call.argument(None, "commit")) is False:
            return []
        saved = self._saved_by(call.receiver) if method == "save" else None
        return [saved] if saved else super().subjects(call)

    def accesses(self) -> Iterator[Finding]:
        yield from super().accesses()
        imported = (each.expr.text for each in terms_in(self.file, Op.IMPORT, Op.IMPORTED))
        if any("models" in name for name in imported):
            yield from self._lazy_loads()

    def _lazy_loads(self) -> Iterator[Access]:
        """`order.customer` runs a query. Only the join knows which of a row's other attributes are relations."""
        file = self.file
        # A manager runs none until one of its methods is called.
        left_out = {*(call.receiver.at for call in calls_in(file, self._verbs)), *file.facts.written}
        for at in file.facts.by_op[Op.ATTRIBUTE]:
            expr = file.exprs[at]
            if expr.role == Role.CALLEE or at in left_out:
                continue
            term, owner = Term(file, at), Term(file, expr.parts[0])
            row = None if isinstance(owner.value, (Type, External, Namespace)) else self.subject(owner)
            if row and _may_be_a_relation(term):
                yield self.access("READS", term, row.then(expr.text))

    def accesses_of(self, call: Term) -> Iterator[Finding]:
        """On an unknown object, as in `thing.lines.all()`, the join tells whether a relation has that name."""
        yield from super().accesses_of(call)
        manager = call.receiver
        while manager.method in self.builds:
            manager = manager.receiver
        if manager.op == Op.ATTRIBUTE and manager.part(0).value is None and not self.subjects(call):
            label = "WRITES" if call.method in self.writes or call.method in self.links else "READS"
            yield self.access(label, call, Subject("", (manager.expr.text,)))

    def is_doubtful(self, call: Term) -> bool:
        manager = call.receiver
        if call.method in self.writes and manager.method in ("filter", "exclude") and classes.entries(manager):
            return True
        if manager.op == Op.ATTRIBUTE and manager.expr.text == "objects":
            return manager.part(0).value is None
        is_other = manager.expr.text == "client" or call.argument(None, "commit")
        return super().is_doubtful(call) and not is_other

    def own_subject(self, term: Term) -> Subject | None:
        if found := super().own_subject(term):
            return found
        method = term.method
        if method in _SHORTCUTS:
            return self.subject(term.argument(0, "klass"))
        if method == "save":
            return self._saved_by(term.receiver)
        if method == "get_model":
            return Subject(_named(".".join(each.text() for each in term.arguments)))
        if method == "get_user_model" or (term.expr.text == "user" and term.part(0).expr.text == "request"):
            return Subject(_USER)
        if (value := term.value) is None:
            return None
        value = instance_of(value) or value
        table = _AUTH.get(value.of) if isinstance(value, Instance) and isinstance(value.of, str) else None
        return Subject(table_key(table)) if table else None

    def related(self, call: Term, subject: Subject) -> Iterator[Subject]:
        yield from super().related(call, subject)
        for lookup in classes.entries(call):
            yield from subject.along(lookup.split("__")[: _joins_in(lookup)])

    @staticmethod
    def table_of(model: Model, settings: Mapping[str, str]) -> str:
        app = _app_of(model.path)
        return model.table or f"{settings.get(app) or posixpath.basename(app)}_{model.name.lower()}".lstrip("_")

    @staticmethod
    def join_table_of(relation: Relation, tables: tuple[str, str]) -> str:
        return f"{tables[0]}_{relation.name}"


@once_per_symbol
def _is_model(symbol: Symbol) -> bool:
    """Many packages supply a base for models. Under one that is not known, the fields tell."""
    bases = classes.outside_bases(symbol)
    if bases & _MODELS or all(name.startswith(("django.", "object.")) for name in bases):
        return bool(bases & _MODELS)
    values = (value for each in lineage(symbol) for value in classes.attributes(each).values())
    fields = (value for value in values if value.method.endswith(("Field", "ForeignKey")))
    return any(name.startswith("django.db.models.") for field in fields for name in field.callee_names())


def _later_values(symbol: Symbol) -> list[Term]:
    """What a class gives to names that it has bound already."""
    names = symbol.body.names if symbol.body else {}
    return [Term(symbol.file, each.value) for bindings in names.values() for each in bindings[1:]]


def _is_user_setting(given: Term) -> bool:
    """As in `settings.AUTH_USER_MODEL` or `getattr(settings, "AUTH_USER_MODEL", "auth.User")`."""
    origin = given.origin()
    name = origin.part(2) if origin.method == "getattr" else origin
    return name.expr.text == "AUTH_USER_MODEL" and not any(map(is_assigned_twice, given.trail()))


def _may_be_a_relation(attribute: Term) -> bool:
    """A foreign key, or a name that the model does not declare, as the reverse of a one-to-one field is."""
    if attribute.symbol is None:
        return attribute.expr.text not in ("id", "pk") and not attribute.expr.text.endswith(("_id", "_set"))
    return attribute.origin().method.endswith(("ForeignKey", "OneToOneField"))


def _joins_in(lookup: str) -> int:
    """`author__name` joins a table. `author__in` compares the key that the row itself holds."""
    *path, last = lookup.split("__")
    return len(path) - 1 if last in ("in", "isnull", "id", "pk", "exact") and path else len(path)


def _named(reference: str) -> str:
    """Django finds a model by its app's label and its own name in any case, or within an app by its name alone."""
    return key_of("django", reference.lower() if "." in reference else reference)


def _app_of(path: str) -> str:
    """The folder that holds `models.py` or the package `models`."""
    outer, found, _ = f"/{path}".rpartition("/models/")
    return outer.lstrip("/") if found else posixpath.dirname(path)


def _meta(symbol: Symbol) -> dict[str, Term]:
    meta = classes.member(symbol, "Meta")
    return classes.attributes(meta) if meta else {}
