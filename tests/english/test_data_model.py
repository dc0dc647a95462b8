"""Questions about models and tables, held to their rows."""

import pytest

from codewitness.answering.dispatch import answer_question
from tests.support import write_tree


@pytest.mark.parametrize(
    ("project", "question", "rows"),
    [
        ("blog", "Which models have a foreign key to Post?", "Comment"),
        ("blog", "Which models have a foreign key to Tag?", ""),
        ("blog", "Which models have a foreign key to Comment?", ""),
        ("blog", "Which models point at Tag?", "Post"),
        ("blog", "Which models have a ForeignKey to User?", "Post"),
        ("blog", "which tables have a foreign key to Tag", "blog_post_tags"),
        ("blog", "which models reference the post table", "Comment"),
        ("blog", "What is Post related to?", "Comment Tag User"),
        ("blog", "relationships of Tag", "Post"),
        ("blog", "what does Comment belong to", "Post"),
        ("blog", "which models have no foreign keys", "Tag Ledger"),
        ("blog", "which migration creates the Tag model", "0002_words.py"),
        ("blog", "which models have a many-to-many relationship with Post", "Tag"),
        ("blog", "which model uses the post table", "Post"),
        ("blog", "what table does Post use", "Post"),
        ("seats", "how many columns does the logs table have", "team_id note"),
        ("blog", "list the join tables", "blog_post_tags"),
        ("seats", "list the models", "Team Seat"),
        ("blog", "which entities are in Store", "Ledger"),
        ("seats", "which models have a foreign key to Team", "Seat logs"),
        ("seats", "which tables are related to teams", "Seat logs"),
        ("seats", "what is Seat related to", "teams"),
        ("seats", "what fields does the Seat model have", "team_id"),
        ("seats", "what is in the logs table", "team_id note"),
        ("seats", "which tables have a team_id column", "Seat logs"),
        ("seats", "which table is Team stored in", "Team"),
        ("seats", "which migration creates the logs table", "2_logs.sql"),
    ],
)
def test_a_question_gets_all_its_rows_and_so_does_its_cypher(indexed, project, question, rows):
    with indexed.session(project) as session:
        answer = answer_question(session, question)
        assert (answer.route, answer.complete) == ("analysis", True), answer.answer
        assert sorted(row["name"] for row in answer.rows) == sorted(rows.split())
        assert session.run(session.check(answer.cypher, answer.parameters), answer.parameters).rows == answer.rows


@pytest.mark.parametrize(
    "more",
    [
        "--- other.py\nimport peewee\n",
        "class Box(models.Model):\n    of = models.ForeignKey(pick())\n",
    ],
    ids=["an unread library", "a key to what only a run would tell"],
)
def test_a_relation_that_was_not_read_makes_an_answer_incomplete(witness, tmp_path, more):
    tree = "--- shop/models.py\nfrom django.db import models\nclass Item(models.Model): ...\n" + more
    witness.index(write_tree(tmp_path / "tree", tree))
    for question in ("which models have a foreign key to Item", "what does Item point at"):
        record = witness.ask(question)
        assert (record.outcome, record.rows, record.complete) == ("answered", [], False)
