import hashlib

import pytest

from codewitness import languages
from codewitness.graph import facts
from codewitness.indexing import linking
from codewitness.indexing.linking import Encoded
from tests.resolve.helpers import split_files

FILES = split_files("""
    --- names.py
    HOST = "old-a"
    def url_of(name): return f"http://{HOST}/old-b/{name}"
    --- handlers.py
    def take(message): ...
    --- sending.py
    import pika, requests
    from handlers import take
    from names import url_of
    def send(): requests.get(url_of("x"))
    def listen(channel): channel.basic_consume("jobs", take)
    --- __init__.py
    from .making import make
    --- making.py
    import old_c
    def make(): return old_c.Thing()
    --- http.ts
    import axios from "axios";
    export const http = axios.create({ baseURL: "http://old-d" });
    export function get(path: string) { return http.get("/old-e" + path); }
    --- page.ts
    import { get, http } from "./http";
    function load() { get("/x"); http.post("/y"); }
    --- impl.go
    package main
    type impl struct { URL string `env:"OLD_URL"` }
    func (s *impl) OldF() {}
    --- main.go
    package main
    import ("net/http"; pb "example.com/gen/pb")
    func main(s *impl) { pb.RegisterDoorsServer(nil, s); http.Get(s.URL) }
    --- Remote.java
    class Remote {
      final String base;
      Remote(@Value("${old.g}") String base) { this.base = base; }
    }
    --- Caller.java
    import org.springframework.web.client.RestTemplate;
    class Caller { void call(RestTemplate rest, Remote remote) { rest.delete(remote.base + "/x"); } }
""")
EDITS = [
    ("old-a", "new"),
    ("old-b", "new"),
    ("old_c", "new"),
    ("old-d", "new"),
    ("old-e", "new"),
    ("OldF", "New"),
    ("OLD_URL", "NEW_URL"),
    ("old.g", "new.g"),
    ("def take", "\n\ndef take"),
]


def link(files, previous, known):
    encoded = {}
    for path, text in files.items():
        data = facts.encode(languages.extract(languages.dialect_of(path), text, timeout=30))
        encoded[path] = Encoded(hashlib.sha256(data).hexdigest(), data)
        known[encoded[path].key] = data
    return linking.update_graph("demo", "0" * 40, encoded, {}, (), previous=previous, earlier=known.get)


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_an_update_gives_the_ports_of_a_fresh_index(old, new):
    known = {}
    edited = {path: text.replace(old, new) for path, text in FILES.items()}
    before, fresh = link(FILES, None, known), link(edited, None, {}).graph
    updated = link(edited, before.state, known).graph
    assert fresh.ports != before.graph.ports
    assert (updated.ports, list(updated.export())) == (fresh.ports, list(fresh.export()))
