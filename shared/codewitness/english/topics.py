"""Narrows a list to what it is said to be about, as in `env vars for mail`, by the words in names and paths."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from codewitness.analyses.lookup import names
from codewitness.analyses.query.form import Condition, Form, Has, Kind, Not, Related
from codewitness.english.combining import any_of
from codewitness.english.conditions import MODELS, handled_by
from codewitness.english.naming import BY_MARKS, Misfit, Naming, Unknowable

_IS_A_COLUMN = Related("defined_by", MODELS)
_ENGINES = "postgres postgresql psycopg pg pgx pq npgsql asyncpg mysql sqlite sqlserver mongo mongodb mongoose h2"
_SYNONYMS = {
    "database": f"db {_ENGINES}",
    "db": f"database {_ENGINES}",
    "email": "mail smtp mailer nodemailer",
    "mail": "email smtp mailer nodemailer",
    "secret": "key token password",
    "jwt": "jjwt pyjwt jsonwebtoken jose jwtauth",
    "orm": "sqlalchemy sqlmodel django typeorm prisma sequelize mongoose drizzle gorm ent bun jpa mybatis entity",
    "framework": "django flask fastapi express nestjs next react vue gin echo chi fiber spring aspnetcore rails",
    "lifetime": "expire expiry expiration ttl duration max_age",
    "test": "pytest jest mocha vitest playwright testify junit xunit nunit",
}
"""Other words by which the names of settings and packages tell the same."""


def on_topic(naming: Naming, things: Form, words: Sequence[str]) -> Form:
    """Raises `Misfit` unless the index bears the words out."""
    naming.doubt = BY_MARKS
    if things.kind in ("envvar", "package"):
        return _settings_or_packages(naming, things, words)
    if things.kind == "variable":
        return _constants(naming, things, words)
    for word in words:
        mark = next(filter(None, _marks(naming, things.kind, word)), None)
        if mark is None and not (things.kind == "route" and names.packages_with(naming.reader, word)):
            raise Misfit(f"No {things.kind} has `{word}` in its name or path.")
        things = things.having(mark) if mark else things
    return things


def _settings_or_packages(naming: Naming, things: Form, words: Sequence[str]) -> Form:
    """Their names are terse, so one of the words is enough. A package is also known by the files that use it."""
    related = [each for word in words for each in (word, *_SYNONYMS.get(word.lower().removesuffix("s"), "").split())]
    if named := _with_any(naming, things.kind, "name", related):
        return things.having(named)
    if things.kind == "package" and (users := _with_any(naming, "module", "path", words[-1:])):
        return Form("module", where=(users,), count="symbols", per="package")
    problem = Unknowable if words[-1] in _SYNONYMS else Misfit
    raise problem(f"No name tells which are about `{' '.join(words)}`.")


def _constants(naming: Naming, things: Form, words: Sequence[str]) -> Form:
    """The first word says what is measured. Each other one narrows them if it can."""
    things = _settings_or_packages(naming, things.having(Not(_IS_A_COLUMN)), words[:1])
    for word in words[1:]:
        if (named := _with_any(naming, "variable", "name", [word])) and naming.exists(things.having(named)):
            things = things.having(named)
    return things


def _marks(naming: Naming, kind: Kind, word: str) -> Iterator[Condition | None]:
    """The ways in which a word may single things out, likeliest first."""
    is_folder = any(each.name == word for each in names.folders(naming.reader))
    library = any_of(*(Has("package", "=", each) for each in names.packages_with(naming.reader, word)))
    if library and kind not in ("route", "function") and not is_folder:
        imports = Related("imports", Form("external", where=(library,)))
        yield imports if kind == "module" else Related("within", Form("module", where=(imports,)))
    if kind == "route":
        yield _with_any(naming, kind, "url", [word])
        in_files = None if library else _with_any(naming, "definition", "path", [word])
        yield in_files and handled_by(in_files)
    else:
        yield any_of(*filter(None, (_with_any(naming, "code", each, [word]) for each in ("name", "path"))))


def _with_any(naming: Naming, kind: Kind, text_property: str, words: Sequence[str]) -> Condition | None:
    """That the property holds one of the words, in any of the forms that things of this kind have it in."""
    stems = "|".join(re.escape(re.sub(r"(?<=...)(?:ies|ing|ed|e?s|e|y)$", "", word.lower())) for word in words)
    pattern = re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:(?:{stems})(?:ies|ing|ed|e?s|e|y)?)(?![a-z])")
    things = naming.members(Form(kind))
    texts = " ".join((each.path or "") if text_property == "path" else each.name.split()[-1] for each in things)
    found = sorted(set(pattern.findall(texts)))
    shortest = [each for each in found if not any(other in each for other in found if other != each)]
    return any_of(*(Has(text_property, "contains", each) for each in shortest))
