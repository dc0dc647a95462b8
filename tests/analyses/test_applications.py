"""Entry points, dead code, tables and import cycles of an application whose frameworks do the wiring."""

import pytest

from codewitness import Codewitness, Settings
from tests.support import write_tree

APPLICATION = """
    --- .codewitness.toml
    entry_points = ["plugins/*.py:on_*"]
    --- pyproject.toml
    [project.scripts]
    sweep = "shop.cli:sweep"
    --- plugins/bell.py
    def on_ring(): ...
    def dead_chime(): ...
    --- shop/cli.py
    from typing import TYPE_CHECKING
    if TYPE_CHECKING:
        import shop.models
    BACKENDS = ["shop.cli.Backend"]
    class Broom(object):
        def dead_polish(self): ...
    class Mop(Broom): ...
    def sweep(): return Mop()
    class Basic:
        def get_user(self): ...
    class Backend(Basic):
        def _dead_helper(self): ...
    --- shop/formats.py
    class Reader:
        def __init_subclass__(cls): ...
    class CsvReader(Reader): ...
    class Registry(type): ...
    class Codec(metaclass=Registry): ...
    class ZipCodec(Codec): ...
    class Filter(metaclass=Registry): ...
    class Writer: ...
    class CsvWriter(Writer): ...
    WRITERS = Writer.__subclasses__()
    --- locustfile.py
    from locust import HttpUser
    class Visitor(HttpUser): ...
    --- lib/railtie.rb
    class Railtie < Rails::Railtie; end
    --- app/Likeable.php
    <?php trait Likeable { protected static function bootLikeable() {} protected function scopeLiked($query) {} }
    class Post { use Likeable; }
    new Post();
    --- app/javascript/controllers/menu_controller.js
    import { Controller } from "@hotwired/stimulus"
    export default class extends Controller { connect() {} }
    --- shop/models.py
    from django.db import models
    import shop.cli
    class Order(models.Model):
        class Meta: ...
    class RushOrder(Order):
        class Meta:
            proxy = True
    print(RushOrder)
    --- shop/web.py
    from flask import Flask
    app = Flask("shop")
    @app.get("/orders")
    def orders(): ...
    class Slug:
        def to_url(self): ...
    app.register_converter(Slug)
    --- checks/e2e_cart.py
    import unittest
    class CartCase(unittest.TestCase): ...
    --- Search.php
    <?php class Search {
      function run($key) { $name = 'filter' . $key; $this->$name(); }
      private function filterOld() {}
    }
    --- shop/migrations/0001_first.py
    class Migration: ...
    --- shop/management/commands/feed.py
    class Command: ...
    --- shop/wire_pb2.py
    def never_called(): ...
    --- db/schema.sql
    CREATE TABLE audit (id int);
    --- static/menu.ts
    import { watch } from "somelib"
    declare module "somelib" { interface Settings {} }
    function toggleMenu() {}
    function define(win) { return class extends win.HTMLElement { connectedCallback() {} } }
    define(window)
    function deadSlide() {}
    function limiter() { return function limit() {} }
    watch(limiter(), function tick() {})
    watch(class Worker { work() {} })
    const deadFade = function fade() {}
    const helpers = { used() {}, deadHelper() {} }
    watch({ retry: { onSettled() { helpers.used() } } })
    --- templates/base.html
    <button onclick="toggleMenu()">deadSlide is only prose here</button>
    --- app/views/tags.html.erb
    <% if shown? %>
    --- main.go
    package main
    type Shape interface{ seal() }
    type Circle struct{}
    func (Circle) seal() {}
    // deadTrace prints a shape.
    func deadTrace() {}
    //export fromC
    func fromC() {}
    func main() { var _ Shape = Circle{} }
    --- Tricks.cs
    static class Tricks { public static string Shout(this string s) => s; }
    partial class Page { protected override void OnAppearing() {} }
    class Program { static void Main() { ((dynamic) new Page()).Shout(); } }
    --- app/controllers/tags_controller.rb
    class TagsController < ActionController::Base
      before_action :signed_in?
      private
      def signed_in?; end
      def default_url_options; end
      def dead_filter?; end
      def shown?; end
      included do
        def search_data; end
      end
    end
    class SessionsController < Devise::SessionsController
      private
      def respond_to_on_destroy; end
    end
"""


@pytest.fixture(scope="module")
def application(tmp_path_factory):
    folder = tmp_path_factory.mktemp("application")
    with Codewitness(Settings.load(home=folder / "home", query_timeout=120)) as witness:
        witness.index(write_tree(folder / "shop", APPLICATION))
        yield witness


def test_entry_points(application):
    assert [(row["role"], row["name"], row["trigger"]) for row in application.analyse("entry_points").rows] == [
        ("main", "Main", None),
        ("main", "main", None),
        ("script", "sweep", None),
        ("command", "Command", None),
        ("declared", "on_ring", None),
        ("route", "orders", "GET /orders"),
        ("migration", "Migration", None),
    ]


@pytest.mark.parametrize("public", [False, True])
def test_only_what_can_be_deleted_is_dead(application, public):
    found = {row["name"] for row in application.analyse("dead_code", public=public).rows}
    of_python, of_scripts = {"dead_chime", "dead_polish", "_dead_helper"}, {"deadSlide", "deadFade", "deadHelper"}
    assert found == {*of_python, *of_scripts, "dead_filter?", "deadTrace"}


def test_a_table_has_one_row_with_the_model_that_declares_it(application):
    record = application.analyse("tables")
    assert [(row["table"], row["name"], row["path"]) for row in record.rows] == [
        ("audit", "audit", "db/schema.sql"),
        ("shop_order", "Order", "shop/models.py"),
    ]
    assert record.complete


def test_a_deferred_import_makes_a_cycle_only_when_asked(application):
    assert application.analyse("import_cycles").rows == []
    assert [row["name"] for row in application.analyse("import_cycles", deferred=True).rows] == ["cli", "models"]


def test_a_malformed_project_file_is_named(application, tmp_path):
    summary = application.index(write_tree(tmp_path / "odd", "--- .codewitness.toml\nentry_point = []\n--- a.py\n"))
    application.delete("odd")
    assert any(".codewitness.toml" in each and "entry_point" in each for each in summary.warnings)
