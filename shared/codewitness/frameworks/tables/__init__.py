"""Database tables: the models and schemas that declare them, and the code that reads and writes each."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from codewitness.frameworks.tables import joining
from codewitness.frameworks.tables.active_record import ActiveRecord
from codewitness.frameworks.tables.django import Django
from codewitness.frameworks.tables.drizzle import Drizzle
from codewitness.frameworks.tables.eloquent import Eloquent
from codewitness.frameworks.tables.entity_framework import EntityFramework
from codewitness.frameworks.tables.findings import Finding
from codewitness.frameworks.tables.go import Bun, Gorm
from codewitness.frameworks.tables.jpa import Jpa
from codewitness.frameworks.tables.knex import Knex
from codewitness.frameworks.tables.migrations import read_migration
from codewitness.frameworks.tables.orm import Orm
from codewitness.frameworks.tables.prisma import Prisma
from codewitness.frameworks.tables.sequelize import Sequelize
from codewitness.frameworks.tables.sqlalchemy import SqlAlchemy
from codewitness.frameworks.tables.statements import read_statements
from codewitness.frameworks.tables.typeorm import TypeOrm
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File

ORMS: tuple[type[Orm], ...] = (
    Django,
    SqlAlchemy,
    Prisma,
    TypeOrm,
    Sequelize,
    Drizzle,
    Knex,
    Gorm,
    Bun,
    Jpa,
    ActiveRecord,
    Eloquent,
    EntityFramework,
)


def _find(graph: GraphBuilder, file: File) -> Iterator[Finding]:
    for orm in ORMS:
        if file.language in orm.languages:
            reader = orm(file)
            yield from dict.fromkeys([*reader.declarations(), *reader.accesses()])
    yield from read_statements(graph, file)
    yield from read_migration(file)


EXTENSION = Extension(Finding, _find, partial(joining.join, orms={orm.name: orm for orm in ORMS}))
