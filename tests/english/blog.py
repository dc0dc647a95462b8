"""Two data models: one of classes, and one that only schema files declare."""

CLASSES = """
--- blog/models.py
from django.contrib.auth.models import User
from django.db import models


class Tag(models.Model):
    word = models.TextField()


class Post(models.Model):
    author = models.ForeignKey(User)
    tags = models.ManyToManyField(Tag)


class Comment(models.Model):
    post = models.ForeignKey("Post")


class Digest:
    pass
--- blog/migrations/0001_first.py
from django.db import migrations

operations = [migrations.CreateModel(name="Post", fields=[("author", None)])]
--- blog/migrations/0002_words.py
from django.db import migrations

operations = [migrations.CreateModel("Tag", [("word", None)])]
--- Store.cs
using Microsoft.EntityFrameworkCore;
class Ledger { public int Id { get; set; } }
class Store : DbContext { public DbSet<Ledger> Ledgers { get; set; } }
"""

SCHEMA = """
--- prisma/schema.prisma
model Team {
  id    Int    @id
  seats Seat[]
  @@map("teams")
}
model Seat {
  teamId Int  @map("team_id")
  team   Team @relation(fields: [teamId], references: [id])
}
--- migrations/1_teams.sql
CREATE TABLE teams (id int);
--- migrations/2_logs.sql
CREATE TABLE logs (team_id int REFERENCES teams, note text);
--- main.ts
export function main() {}
"""
