"""Questions about the web layer, held to their rows. `questions/forum/` has more ways to ask each."""

import pytest

from codewitness.answering.dispatch import answer_question
from tests.support import write_tree


@pytest.fixture(scope="module")
def ask(indexed):
    with indexed.session("forum") as session:
        yield lambda question: answer_question(session, question)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which routes need a login", "addPost editPost dropPost showStats"),
        ("which endpoints are public", "signIn listPosts receive"),
        ("which endpoints are admin only", "dropPost showStats"),
        ("which routes need the moderator role", "editPost"),
        ("are any views exempt from CSRF", "receive"),
        ("which routes are rate limited", "signIn"),
        ("which routes use helmet", "signIn listPosts receive addPost editPost dropPost showStats"),
        ("what middleware is on DELETE /members/posts", "helmet requireLogin hasRole"),
        ("who can call editPost", "requireLogin hasRole"),
        ("what middleware is applied globally", "helmet"),
        ("which template does GET /posts render", "index.pug"),
        ("which template does Pages.home render", "base.html"),
        ("which template does NotesController.show render", "show.html.erb"),
        ("which templates does posts/index.pug use", "layout.pug _row.pug"),
        ("who renders posts/index", "listPosts"),
        ("which view renders blog/nav.html", "Archive"),
        ("which templates extend base.html", "nav.html"),
        ("which templates include nav.html", "base.html"),
        ("who uses base.html", "nav.html home"),
        ("what gets injected into Mailer", "Outbox"),
        ("which classes have Outbox injected", "Mailer"),
        ("are there any background jobs", "purge"),
    ],
)
def test_an_answer_has_its_rows_and_is_never_called_complete(ask, question, expected):
    answer = ask(question)
    assert {row["name"] for row in answer.rows} == set(expected.split())
    assert answer.complete is False


def test_the_templates_can_be_listed(ask):
    assert (ask("list the templates").total, ask("how many templates are there").total) == (7, 7)


def test_the_list_of_routes_shows_their_middleware(ask):
    found = {row["name"]: row["middleware"] for row in ask("list the routes").rows}
    assert (found["dropPost"], found["showStats"]) == (["requireLogin", "hasRole('admin')"], [])


@pytest.mark.parametrize(
    ("added", "unclear"),
    [("app.use(authenticate);", "authenticate"), ('app.get("/page", auth.page, () => {});', "auth.page")],
)
def test_middleware_that_may_or_may_not_guard_leaves_open_which_routes_are_public(witness, tmp_path, added, unclear):
    source = f"""
        --- app.js
        const app = require("express")();
        {added}
        app.post("/login", () => {{}});
        app.get("/me", requireAdmin, () => {{}});
        app.get("/news", adminTable, () => {{}});
    """
    witness.index(write_tree(tmp_path / "app", source))
    record = witness.ask("which routes have no authentication")
    assert (record.outcome, f"Only the code of `{unclear}` tells" in record.answer) == ("unanswerable", True)
    assert [row["url"] for row in witness.ask("which routes need a login").rows] == ["/me"]
