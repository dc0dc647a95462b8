import pytest

from codewitness.records.database import Database


@pytest.fixture
def db(sql_settings):
    database = Database(sql_settings)
    yield database
    database.close()
