import json

from sqlalchemy import func, select

from codewitness.indexing.building import build
from codewitness.indexing.sources import Sources, is_wanted
from codewitness.records import snapshots
from codewitness.source.scanning import Scanner

BAKERY = """
    --- pyproject.toml
    [project]
    name = "bakery"
    --- oven.py
    def heat():
        return 200
    --- bread.py
    from oven import heat
    def bake():
        return heat()
"""
CAKE = "--- cake.py\nfrom oven import heat\ndef ice():\n    return heat()\n"


def exported(witness, project="bakery"):
    return b"".join(witness.export(project))


def nodes(witness, label, project="bakery"):
    """The engine's nodes of one label, by name."""
    rows = map(json.loads, witness.export(project))
    return {row["name"]: row for row in rows if row["type"] == "node" and row["label"] == label}


def fresh_export(settings, root, home):
    """The export of a graph made with no cache, stored snapshot or engine."""
    settings = settings.replace(home=home)
    sources = Sources.from_scan(None, "bakery", Scanner(settings, is_wanted).scan_folder(root))
    return b"".join(build(sources, settings, ignore).graph.unpacked().export())


def live(witness, project="bakery"):
    return snapshots.live(witness.backends.db, project)


def count(witness, table):
    with witness.backends.db.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def ignore(stage, done, total):
    pass
