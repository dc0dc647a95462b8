"""Signs in a test's text that it runs code from outside: by a request, a browser or a process."""

from __future__ import annotations

import re

_VERBS = "get|post|put|patch|delete|head|options|open|request|generic|perform|goto|visit"
_VERB_CALL = re.compile(rf"\.\s*(?i:(?:{_VERBS})(?:async)?)\((?!\)\s*\.uri\()")
_CLIENT = re.compile(
    r"(?i:client\w*(?:\(\))?|driver|mvc|\b(?:request\([\w.()]*\)|agent|browser|page|selenium|cy))\s*\Z"
)
_LONGEST_CLIENT = 100
_OTHER_REQUESTS = (
    re.compile(r"\.(?:ServeHTTP|inject|uri)\("),
    re.compile(r"assertRedirects\((?![^\n]*fetch_redirect_response=False)"),
    re.compile(r"this->(?:get|post|put|patch|delete)(?:Json)?\("),
    re.compile(r"\n[ \t]*+(?:get|post|put|patch|delete|visit) "),
)
"""Each pattern starts with fixed text, which makes it several times quicker than one for all."""
_BY_REST_ASSURED = re.compile(rf"""\b(?:given|when|with)\(\w*\)[^;]*?\.(?:{_VERBS})\(|\b(?:{_VERBS})\("/""")
FOLLOWS_A_REDIRECT = re.compile(
    r"\bfollow=True|(?i:follow(?:ing)?_?redirect)|\.redirects\(|\bTestClient\(|\.CreateClient\(|io\.restassured"
)
"""The last three clients follow them unasked."""
STARTS_A_PROGRAM = re.compile(
    r"\b(?:subprocess\.|runpy\.|pexpect\.|os\.system\(|Popen\(|check_output\(|(?:spawn|exec|execFile)Sync\(|spawn\("
    r"|execa\(|execFile\(|exec\.Command|ProcessBuilder\(|Process\.Start\(|Command::|Open3\.|proc_open\()"
)
DRIVES_A_BROWSER = re.compile(
    r"selenium|playwright|webdriver|puppeteer|pyppeteer|splinter|capybara|htmlunit|jsdom|dusk|panther|chromedp"
    r"|live_?server|SystemTestCase|\b(?:cy|page|browser)\.",
    re.IGNORECASE,
)
LISTENS = re.compile(
    r"(?i:live_?server|uvicorn|gunicorn|localhost|supertest|testcontainers)|127\.0\.0\.1|\.listen\(|make_server\("
    r"|run_simple\(|httptest\.New\w*Server|(?:RANDOM|DEFINED)_PORT|[AW]SGI(?:Transport|Adapter)"
)
"""A server that code other than the test itself can send requests to."""


def count_requests(text: str) -> int:
    starts = (call.start() for call in _VERB_CALL.finditer(text))
    on_clients = sum(bool(_CLIENT.search(text, start - _LONGEST_CLIENT, start)) for start in starts)
    patterns = (*_OTHER_REQUESTS, _BY_REST_ASSURED) if "io.restassured" in text else _OTHER_REQUESTS
    return on_clients + sum(len(pattern.findall(text)) for pattern in patterns)
