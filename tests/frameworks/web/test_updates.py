import hashlib

import pytest

from codewitness import languages
from codewitness.graph import facts
from codewitness.indexing import linking
from codewitness.indexing.linking import Encoded
from tests.resolve.helpers import build, split_files

FILES = split_files("""
    --- users.js
    const { Router } = require("express");
    module.exports = Router().get("/users", (req, res) => {});
    --- plugin.js
    import fp from "fastify-plugin";
    export default fp(async (app) => { app.get("/plugged", () => {}); });
    --- config.js
    export default { api: { prefix: "/v1" } };
    --- app.js
    import config from "./config";
    import plugin from "./plugin";
    require("express")().use(config.api.prefix, require("./users"));
    require("fastify")().register(plugin);
    --- settings.py
    ROOT_URLCONF = "urls"
    BASE = "base/"
    --- views.py
    from rest_framework import decorators, viewsets
    class Notes(viewsets.ViewSet):
        permission_classes = [IsOwner]
        @decorators.action(detail=False)
        def pin(self, request): ...
    --- urls.py
    from django.conf import settings
    from django.urls import include, path
    from rest_framework.routers import SimpleRouter
    from views import Notes
    router = SimpleRouter()
    router.register("notes", Notes)
    urlpatterns = [path(settings.BASE, include(router.urls))]
    --- deps.py
    from typing import Annotated
    from fastapi import Depends
    from pydantic import BaseModel
    def two(): ...
    def one(inner=Depends(two)): ...
    User = Annotated[str, Depends(one)]
    class Base(BaseModel):
        title: str
    class Note(Base): ...
    --- base.py
    from fastapi import APIRouter
    class Versioned(APIRouter):
        def __init__(self): super().__init__(prefix="/first")
    --- tags.py
    from base import Versioned
    @Versioned().get("/tags")
    def tags(): ...
    --- api.py
    from fastapi import FastAPI
    from deps import Note, User
    @FastAPI().post("/a")
    def add(note: Note, user: User): ...
""")
EDITS = [
    ("users.js", "module.exports", "[1].map((each) => each);\nmodule.exports"),
    ("users.js", "Router().get", "require('other')().get"),
    ("plugin.js", "export default", "[1].map((each) => each);\nexport default"),
    ("config.js", "/v1", "/v2"),
    ("settings.py", "base/", "other/"),
    ("views.py", "detail=False", "detail=True"),
    ("views.py", "class Notes", "\n\nclass Notes"),
    ("deps.py", "Depends(one)", "Depends(two)"),
    ("views.py", "IsOwner", "IsAdmin"),
    ("deps.py", "inner=Depends(two)", "inner=None"),
    ("deps.py", "title", "name"),
    ("base.py", "/first", "/second"),
]


def update(files, previous, known):
    encoded = {}
    for path, text in files.items():
        data = facts.encode(languages.extract(languages.dialect_of(path), text, timeout=30))
        encoded[path] = Encoded(hashlib.sha256(data).hexdigest(), data)
        known[encoded[path].key] = data
    return linking.update_graph("demo", "0" * 40, encoded, {}, (), previous=previous, earlier=known.get)


@pytest.mark.parametrize(("path", "old", "new"), EDITS)
def test_an_update_equals_a_fresh_index(path, old, new):
    known = {}
    edited = FILES | {path: FILES[path].replace(old, new)}
    updated, fresh = update(edited, update(FILES, None, known).state, known).graph, build(edited)
    assert list(updated.export()) != list(build(FILES).export())
    assert list(updated.export()) == list(fresh.export())
    assert updated.gaps == fresh.gaps
