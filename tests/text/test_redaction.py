import pytest

from codewitness.text.redaction import redact


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("see https://me:pw@host/a and http://tok@host/b", "see https://***@host/a and http://***@host/b"),
        ("https://me:p@ss@host/a", "https://***@host/a"),
        ("https://me:p/w@host/a", "https://***@host/a"),
        ("https://me:p#w'x@host/a", "https://***@host/a"),
        ("ssh://git:pw@host/a", "ssh://git:***@host/a"),
        ("redis://:pw@cache:6379/0", "redis://:***@cache:6379/0"),
        ("https://host/a?private_token=abc&x=1", "https://host/a?private_token=***&x=1"),
        ("lib @ git+https://tok@host/a.git@v1#egg=lib", "lib @ git+https://***@host/a.git@v1#egg=lib"),
        ('{"a":"https://me:pw@host/a?token=t","b":"1"}', '{"a":"https://***@host/a?token=***","b":"1"}'),
        ("<url>https://host/a?sig=s</url>", "<url>https://host/a?sig=***</url>"),
        ("jdbc:sqlserver://db;user=sa;password=pw;x=1", "jdbc:sqlserver://db;user=sa;password=***;x=1"),
        ("postgres://app:${PASS:-pw}@db/app", "postgres://app:${PASS:-***}@db/app"),
    ],
)
def test_credentials_are_hidden(text, shown):
    assert redact(text) == redact(shown) == shown


@pytest.mark.parametrize(
    "text",
    [
        "ssh://git@host/a",
        "https://host:8443/@team/a",
        "https://host/a.git@v1",
        "https://host?mail=a@b.example",
        "postgres://${USER}:${PASS}@db:5432/app",
        "https://$TOKEN@host/a",
        '{"url":"https://host","mail":"a@b.example"}',
        "['https://host','a@b.example']",
    ],
)
def test_what_holds_no_secret_is_left_alone(text):
    assert redact(text) == text
