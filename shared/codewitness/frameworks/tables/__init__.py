"""Database tables: the models and schemas that declare them, and the code that reads and writes each.

First each file is read by itself into `findings`: its models and queries by the readers in `orms/`, its SQL by
`statements`, and its changes to the schema by `migrations`. Then `joining` makes nodes and edges of all of them.
"""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.by_language import ByLanguage
from codewitness.frameworks.tables.findings import Finding
from codewitness.frameworks.tables.migrations import read_migration
from codewitness.frameworks.tables.orm import Orm
from codewitness.frameworks.tables.statements import read_statements
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File

_ORMS = ByLanguage[type[Orm]](
    f"{__name__}.orms",
    {
        "python": "django.Django sqlalchemy.SqlAlchemy",
        "javascript typescript": """prisma.Prisma typeorm.TypeOrm sequelize.Sequelize drizzle.Drizzle knex.Knex
            mongoose.Mongoose""",
        "go": "go.Gorm go.Bun",
        "java kotlin": "jpa.Jpa",
        "ruby": "active_record.ActiveRecord",
        "php": "eloquent.Eloquent",
        "csharp": "entity_framework.EntityFramework",
    },
)


def _find(graph: GraphBuilder, file: File) -> Iterator[Finding]:
    for orm in _ORMS[file.language]:
        reader = orm(file)
        yield from dict.fromkeys([*reader.declarations(), *reader.accesses()])
    yield from read_statements(graph, file)
    yield from read_migration(file)


def _join(graph: GraphBuilder, findings: list[Finding]) -> None:
    from codewitness.frameworks.tables import joining

    joining.join(graph, findings, {orm.name: orm for orm in _ORMS})


EXTENSION = Extension(Finding, _find, _join)
