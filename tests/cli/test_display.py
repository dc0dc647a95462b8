import pytest

from codewitness_cli.display import print_record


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
