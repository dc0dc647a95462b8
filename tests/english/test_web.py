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


def test_the_list_of_routes_shows_their_middleware(ask):
    found = {row["name"]: row["middleware"] for row in ask("list the routes").rows}
    assert (found["dropPost"], found["showStats"]) == (["requireLogin", "hasRole('admin')"], [])


def test_what_guards_even_the_login_leaves_open_which_routes_are_public(witness, tmp_path):
    source = """
        --- app.js
        const app = require("express")();
        app.use(authenticate);
        app.post("/login", () => {});
        app.get("/me", requireAdmin, () => {});
        app.get("/news", () => {});
    """
    witness.index(write_tree(tmp_path / "app", source))
    record = witness.ask("which routes have no authentication")
    assert record.outcome == "unanswerable"
    assert "`authenticate` decides in its own code" in record.answer
