"""An edit to one file changes what another, unchanged file is found to touch."""

import hashlib

import pytest

from codewitness import languages
from codewitness.graph import facts
from codewitness.indexing import linking
from codewitness.indexing.linking import Encoded
from tests.resolve.helpers import build, split_files

FILES = split_files("""
    --- shop/models.py
    from django.db import models
    class Order(models.Model):
        class Meta:
            abstract = False
            db_table = "py_old"
    class Note(models.Model): ...
    class Owned(models.Model):
        about = models.ForeignKey(Note)
        class Meta:
            abstract = True
    SQL = "SELECT * FROM sql_old"
    PARENT = "shop.Note"
    SPARE = "shop.Order"
    def newest():
        return Order.objects.first()
    --- shop/work.py
    from shop.models import PARENT, SQL, Order, Owned, newest
    from django.db import models
    class Line(Owned):
        parent = models.ForeignKey(PARENT)
    def work(cursor):
        newest().save()
        cursor.execute(SQL)
    --- schema.ts
    import { pgTableCreator } from "drizzle-orm/pg-core"
    const table = pgTableCreator((name) => `ts_old_${name}`)
    export const users = table("users", {})
    --- work.ts
    import { users } from "./schema"
    export function work(db) { db.delete(users) }
    --- cat.js
    exports.schema = new (require("mongoose").Schema)({ mother: { ref: "Cat" } })
    --- cats.js
    require("mongoose").model("Cat", require("./cat").schema)
    --- model.go
    package shop
    type User struct {
        Pals []User `gorm:"many2many:tag_old"`
    }
    func (User) TableName() string { return "go_old" }
    --- Blog.cs
    class Blog { public int Id { get; set; } public Post Pinned { get; set; } }
    class Post { public int Id { get; set; } }
    --- Store.cs
    using Microsoft.EntityFrameworkCore;
    class Store : DbContext { public DbSet<Blog> Blogs { get; set; } }
    --- work.go
    package shop
    import "gorm.io/gorm"
    func work(db *gorm.DB) { db.Create(&User{}) }
""")


def update(files, previous, known):
    encoded = {}
    for path, text in files.items():
        data = facts.encode(languages.extract(languages.dialect_of(path), text, timeout=30))
        encoded[path] = Encoded(hashlib.sha256(data).hexdigest(), data)
        known[encoded[path].key] = data
    return linking.update_graph("demo", "0" * 40, encoded, {}, (), previous=previous, earlier=known.get)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((f"{kind}_old", f"{kind}_new") for kind in ("py", "sql", "ts", "go", "tag")),
        ("abstract = False", "abstract = True"),
        ("return Order", "return Note"),
        ("ForeignKey(Note)", "ForeignKey(Order)"),
        ('SPARE = "shop.Order"', 'if DEBUG: PARENT = "shop.Order"'),
        ("class Owned", "\n\nclass Owned"),
        ("Post Pinned", "System.Collections.Generic.List<Post> Pinned"),
        ("public Post Pinned", "[NotMapped] public Post Pinned"),
        ("mother: { ref", "father: { of"),
        ("class Blog", "\n\nclass Blog"),
        ("type User", "\n\ntype User"),
    ],
)
def test_an_update_equals_a_fresh_index(old, new):
    known = {}
    edited = {path: text.replace(old, new) for path, text in FILES.items()}
    first = update(FILES, None, known)
    updated, fresh = update(edited, first.state, known).graph, build(edited)
    assert list(updated.export()) == list(fresh.export()) != list(first.graph.export())
    assert updated.gaps == fresh.gaps
