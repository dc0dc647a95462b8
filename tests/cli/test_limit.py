import csv
import io

QUESTION = "who calls validate_token?"


def test_csv_has_all_rows_unless_a_limit_is_given(shop_cli):
    whole = shop_cli("ask", QUESTION, "--format", "csv", CODEWITNESS_MAX_RESULT_ROWS="1")
    assert {row["name"] for row in csv.DictReader(io.StringIO(whole.stdout))} == {"sign_in", "checkout"}
    cut = shop_cli("analysis", "callers", "symbol=validate_token", "--format", "csv", "--limit", "1")
    assert len(cut.stdout.splitlines()) == 2 and "first 1 of 2 rows" in cut.stderr
