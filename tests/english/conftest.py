import pytest

from codewitness import Codewitness
from codewitness.answering.dispatch import answer_question
from tests.english import blog, clinic, forum, school, shop
from tests.english.library import OTHER_LANGUAGES, TREE
from tests.support import write_tree


@pytest.fixture(scope="session")
def library_root(tmp_path_factory):
    return write_tree(tmp_path_factory.mktemp("library"), TREE)


@pytest.fixture(scope="session")
def indexed(tmp_path_factory, library_root):
    with Codewitness(home=tmp_path_factory.mktemp("questions-home")) as witness:
        witness.index(library_root, project="library")
        witness.index(write_tree(tmp_path_factory.mktemp("depot"), OTHER_LANGUAGES), project="depot")
        witness.index(write_tree(tmp_path_factory.mktemp("shop"), shop.TREE), project="shop")
        witness.index(write_tree(tmp_path_factory.mktemp("clinic"), clinic.TREE), project="clinic")
        witness.index(write_tree(tmp_path_factory.mktemp("school"), school.TREE), project="school")
        witness.index(write_tree(tmp_path_factory.mktemp("forum"), forum.TREE), project="forum")
        witness.index(write_tree(tmp_path_factory.mktemp("blog"), blog.CLASSES), project="blog")
        witness.index(write_tree(tmp_path_factory.mktemp("seats"), blog.SCHEMA), project="seats")
        yield witness


@pytest.fixture(scope="session")
def session(indexed):
    with indexed.session("library") as session:
        yield session


@pytest.fixture(scope="session")
def ask(session):
    """Answers with no job or audit record, which would cost more than the question."""
    return lambda question: answer_question(session, question)
