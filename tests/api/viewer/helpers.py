"""A small project to ask about, and a visitor who uses the viewer over plain HTTP."""

import html
import re

import requests

MARKUP = '<img src=x onerror="document.title=1">'
ODD_PATH = "till/<img src=x onerror=alert(1)>.py"

TILL = f"""
    --- till/auth.py
    def check(token):
        '''Checks a token. {MARKUP}</script>'''
        return bool(token)


    def enter(token):
        return check(token)
    --- till/money.py
    from till.auth import enter


    class Payment:
        def total(self):
            return 0


    class Card(Payment):
        def charge(self, token):
            enter(token)


    class Basket:
        def total(self):
            return 1


    def sum_up(basket: Basket):
        return basket.total()
    --- {ODD_PATH}
    from till.auth import check


    def peek():
        return check("")
"""


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


class Visitor:
    def __init__(self, api, key=None):
        self.api, self.session = api, requests.Session()
        self.session.headers["Accept"] = "text/html"
        if key:
            assert self.sign_in(key).status_code == 303

    def get(self, path, **options):
        return self.session.get(self.api.url + path, timeout=60, allow_redirects=False, **options)

    def token(self, path="/projects"):
        return re.search(r'name="csrf" value="(\w+)"', self.get(path).text)[1]

    def post(self, path, *, headers=None, **form):
        if "csrf" not in form:
            form["csrf"] = self.token()
        return self.session.post(self.api.url + path, form, headers=headers, timeout=60, allow_redirects=False)

    def sign_in(self, key, **more):
        return self.post("/sign-in", csrf=self.token("/sign-in"), key=key, **more)
