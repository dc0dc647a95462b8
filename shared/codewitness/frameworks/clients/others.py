"""cURL, Guzzle and Laravel's client in PHP; Faraday, HTTParty and Net::HTTP in Ruby; reqwest and awc in Rust."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.clients.reader import VERBS, Sent, method_of, sent
from codewitness.frameworks.outside.provenance import calls_behind, described, named_part
from codewitness.frameworks.outside.spelling import spelled, under
from codewitness.frameworks.terms import Term, calls_in
from codewitness.graph.ports import Text
from codewitness.resolve.model import File

_CALLEES = VERBS | {"request", "get_response", "curl_init", "curl_setopt"}
_CLIENT = re.compile(
    r"^(reqwest|awc)\b|GuzzleHttp|HttpClientInterface|(^|\W)(Http|Faraday|HTTParty|RestClient|HTTP)(\W|$)"
)


def read(file: File) -> Iterator[Sent]:
    for call in calls_in(file, _CALLEES):
        name, given = call.method, call.arguments
        if not given or call.site.functions:
            continue
        if name == "curl_init" or (name == "curl_setopt" and given[1:2] and given[1].expr.text == "CURLOPT_URL"):
            yield sent(call, _curl_method(call), spelled(given[-1]))
        elif call.receiver.at and _CLIENT.search(described(call.receiver) or file.dotted(call.receiver.origin().at)):
            method = method_of(given[0]) if name == "request" else name.removesuffix("_response")
            url = call.argument(1 if name == "request" else 0)
            if url is not None:
                yield sent(call, method, under(_base(call.receiver), spelled(url)))


def _curl_method(call: Term) -> str:
    """By the options that the function around it names. A custom method is not followed."""
    file, holder = call.file, call.caller_id
    named = {expr.text for at, expr in enumerate(file.exprs) if "CURLOPT" in expr.text and file.caller_id(at) == holder}
    if "CURLOPT_CUSTOMREQUEST" in named:
        return ""
    return "POST" if named & {"CURLOPT_POST", "CURLOPT_POSTFIELDS"} else "GET"


def _base(client: Term) -> Text:
    for made in calls_behind(client):
        if base := made.argument(None, "url") or named_part(made.argument(0), "base_uri"):
            return spelled(base)
        if made.method == "baseUrl":
            return spelled(made.argument(0))
    return ()
