import pytest

from codewitness_cli.display import print_record
from tests.cli.terminal import on_terminal
from tests.service.harness import COMMAND

RADIUS = "what breaks if I change validate_token?"


@pytest.mark.parametrize(
    ("question", "name", "site"),
    [
        ("who calls validate_token?", "shop.auth.sign_in", "shop/auth.py:14"),
        ("what does checkout call?", "shop.cart.Cart.total", "shop/checkout.py:12"),
    ],
)
def test_each_symbol_is_shown_once_with_its_call_site(shop, capsys, question, name, site):
    print_record(shop.ask(question), {})
    (line,) = [line for line in capsys.readouterr().out.splitlines() if name in line]
    assert site in line


def shown(cli, columns, *arguments):
    return on_terminal([*COMMAND, *arguments], columns, cli.environment).splitlines()


def test_a_narrow_terminal_gets_a_list_with_no_word_broken_and_no_long_cypher(shop, shop_cli):
    lines = shown(shop_cli, 40, "ask", RADIUS)
    assert max(map(len, lines)) <= 40
    assert "shop.auth.sign_in  function\n  shop/auth.py:12\n    sign_in calls validate_token" in "\n".join(lines)
    text = " ".join(" ".join(lines).split())
    for row in shop.ask(RADIUS).rows:
        assert f"{row['qualified_name']} {row['kind']} {row['path']}:{row['start_line']} {row['via']}" in text
    assert "MATCH" not in text and "`--json`" in text


def test_a_wide_terminal_gets_the_table_and_a_short_query(shop_cli):
    lines = shown(shop_cli, 200, "ask", "who calls validate_token?")
    assert ["qualified_name", "kind", "path", "at_lines"] in [line.split() for line in lines]
    assert any("MATCH" in line for line in lines)


def test_the_users_own_cypher_is_shown_whole_with_every_value(shop_cli):
    columns = ", ".join(f"f.is_test AS column_{number}" for number in range(20))
    query, word = f"MATCH (f:Function {{name: 'sign_in'}}) WHERE f.name <> $word RETURN {columns}", "x" * 500
    text = "\n".join(shown(shop_cli, 40, "cypher", query, "--param", f'word="{word}"'))
    assert "column_19=false" in text and "AS column_19" in text and word in text


def test_piped_output_has_the_table_and_the_cypher_and_no_trailing_spaces(shop_cli):
    lines = shop_cli("ask", RADIUS, COLUMNS="40").stdout.splitlines()
    assert any(line.startswith("qualified_name") for line in lines) and "  ORDER BY hit.rank" in lines
    assert [line for line in lines if line.endswith(" ")] == []


def test_source_keeps_its_indentation_and_a_note_is_not_said_twice(shop, capsys):
    record = shop.analyse("templates", symbol="checkout")
    record.answer += "\n\treturn 1"
    print_record(record, {})
    text = capsys.readouterr().out
    assert text.count(record.caveats[0].message) == 1 and "\n    return 1\n" in text


def test_a_site_is_cited_in_the_file_that_holds_it(shop, capsys):
    record = shop.analyse("outline", path="shop/checkout.py")
    print_record(record, {})
    (line,) = [line for line in capsys.readouterr().out.splitlines() if "validate_token" in line]
    assert line.split()[2:] == ["shop/auth.py:7", "used", "shop/checkout.py:10"]
    record.analysis, record.rows = None, [record.rows[0] | {"at_path": "views.py", "at_lines": [3]}]
    print_record(record, {})
    assert "views.py:3" in capsys.readouterr().out
