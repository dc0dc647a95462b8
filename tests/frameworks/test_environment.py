import pytest

from tests.frameworks.helpers import variables_read
from tests.resolve.helpers import build, edges


def test_python():
    assert variables_read("""
        --- settings.py
        import os
        from os import environ as variables, getenv as read
        KEY = "BY_CONSTANT"
        DEBUG = os.environ["DEBUG"]
        def aliased(): return read("A"), variables.get("B"), os.getenv(KEY)
        def written():
            os.environ["SET"] = "1"
            del os.environ["GONE"]
            return "TESTED" in os.environ
        def flag(name, default): return os.environ.get(name, default)
        def helped(): return flag("VERBOSE", "NO")
        def decoy(environ, suffix): return environ["PATH_INFO"], environ.get("HOST"), os.getenv(f"APP_{suffix}")
    """) == {
        ("settings", "DEBUG"),
        ("aliased", "A"),
        ("aliased", "B"),
        ("aliased", "BY_CONSTANT"),
        ("helped", "VERBOSE"),
        ("written", "TESTED"),
    }


def test_javascript():
    assert variables_read("""
        --- config.ts
        import { env } from "node:process";
        function read() { const { A, B: b = 1 } = process.env; return process.env.C.trim() + process.env["D"] + env.E; }
        function write() { process.env.SET = "1"; }
        function decoy(process) { return process.env.X + env.hasOwnProperty("x"); }
    """) == {("read", name) for name in "ABCDE"}


def test_go():
    assert variables_read("""
        --- main.go
        package main
        import "os"
        func get(fallback, key string) string { value, _ := os.LookupEnv(key); return value }
        func main() { os.Getenv("HOME"); get("NONE", "PORT"); os.Setenv("WRITTEN", "1") }
    """) == {("main", "HOME"), ("main", "PORT")}


def test_java():
    assert variables_read("""
        --- App.java
        class App {
            void read(java.util.Map<String, String> decoy) {
                System.getenv("A"); System.getenv().getOrDefault("B", "C"); decoy.get("D"); System.getProperty("E");
            }
        }
    """) == {("read", "A"), ("read", "B")}


def test_rust():
    found = variables_read("""
        --- src/main.rs
        use std::env;
        fn var(name: &str) {}
        fn main() {
            env::var("A"); std::env::var_os("B"); let _ = env!("BUILT"); var("DECOY"); env::set_var("SET", "1");
        }
    """)
    assert {name for _, name in found} == {"A", "B", "BUILT"}


def test_helpers_at_any_depth_and_what_only_a_run_would_tell():
    text = """
        --- low.py
        import os
        def lookup(name): return os.getenv(f"APP_{name}")
        --- high.py
        from low import lookup
        def number(key): return int(lookup("DB_" + key))
        def port(): return number("PORT")
        def anything(request):
            import os
            return os.environ["X_" + request.name]
    """
    assert variables_read(text) == {("port", "APP_DB_PORT")}
    assert [(gap.line, gap.names) for gap in build(text).gaps if "READS_ENV" in gap.hides] == [(6, ("X_*",))]


def test_python_libraries():
    assert variables_read("""
        --- conf.py
        import environ
        from pydantic import AliasChoices, Field
        from pydantic_settings import BaseSettings, SettingsConfigDict
        env = environ.Env()
        def django(): return env("A"), env.bool("B"), env.db(), env.read_env("DECOY")
        class Base(BaseSettings):
            model_config = SettingsConfigDict(env_prefix="shop_")
            port: int = 1
            _hidden: int
        class Worker(Base):
            queue: str = Field(validation_alias=AliasChoices("Q1", "Q2"))
        class Plain:
            colour: str
    """) == {
        *(("django", name) for name in ("A", "B", "DATABASE_URL")),
        *(("Worker", name) for name in ("SHOP_PORT", "Q1", "Q2")),
        ("Base", "SHOP_PORT"),
    }


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", "import.meta.env.A1; const schema = z.object({ B1: 1 }).strict(); schema.parse(process.env)"),
        (
            "a.ts",
            """import {ConfigService} from "@nestjs/config"
            const f = (c: ConfigService) => c.get("A1") + c.get("a.b") + c.get("B1")""",
        ),
        ("a.go", 'package a\ntype C struct {\n A int `env:"A1,required"`\n B int `json:"NO" envconfig:"B1"`\n}'),
        ("A.java", 'class A { @Value("${A1:x}/${a.b}") String a; A(@Value("${B1}") String b) {} }'),
        ("a.kt", 'class A(@Value("\\${A1}") val a: String)\nfun f() = System.getenv("B1")'),
        (
            "a.cs",
            """using System; using Microsoft.Extensions.Configuration;
            class A { void F(IConfiguration c) {
            Environment.GetEnvironmentVariable("A1"); _ = c["B1"] + c["Mode"]; } }""",
        ),
        ("a.c", 'void f() { getenv("A1"); secure_getenv("B1"); puts("NO"); }'),
        ("a.cpp", 'void f() { std::getenv("A1"); ::getenv("B1"); }'),
        ("a.php", "<?php function f() { return env('A1', 'NO') . $_ENV['B1']; }"),
        ("a.rb", 'def f\n  ENV["A1"] || ENV.fetch("B1").split("NO")\nend'),
        ("a.scala", 'object A { def f = sys.env.getOrElse("A1", "NO") + sys.env("B1") }'),
        ("a.swift", 'func f() { _ = ProcessInfo.processInfo.environment["A1"]; getenv("B1") }'),
        ("a.dart", "void f() { Platform.environment['A1']; dotenv.get('B1'); other['NO']; }"),
        ("a.lua", 'function f() return os.getenv("A1") .. os.getenv("B1") end'),
    ],
    ids=lambda value: value[:7],
)
def test_each_language(path, text):
    assert {name for _, name in variables_read({path: text + "\n"})} == {"A1", "B1"}


def test_a_spring_application_reads_what_its_settings_name():
    assert variables_read("""
        --- shop/src/main/java/Shop.java
        @SpringBootApplication class Shop {}
        --- bank/src/main/java/Bank.java
        @SpringBootApplication class Bank {}
        --- shop/src/main/resources/application.properties
        spring.datasource.url=${DB_URL:none}/${app.name}
    """) == {("Shop", "DB_URL")}


def test_clap_reads_the_variables_that_its_attributes_name():
    assert variables_read("""
        --- src/main.rs
        struct Options {
            #[arg(long, env = "LISTEN_PORT")]
            /// Where to listen.
            port: u16,
            #[arg(env, long)] database_url: String,
            #[arg(help = "not, env)")] name: String,
        }
        use clap::Arg;
        fn main() { Arg::new("level").env("LOG_LEVEL"); child().env("TERM", "dumb"); }
    """) == {("crate::Options", "LISTEN_PORT"), ("crate::Options", "DATABASE_URL"), ("crate::main", "LOG_LEVEL")}


def test_viper_reads_the_variables_that_it_is_given_and_any_other_is_a_gap():
    graph = build("""
        --- main.go
        package main
        import "github.com/spf13/viper"
        func main() {
            viper.BindEnv("port", "HTTP_PORT", "PORT")
            viper.BindEnv("host")
            viper.New().AutomaticEnv()
        }
    """)
    assert {variable for _, variable in edges(graph, "READS_ENV")} == {"HTTP_PORT", "PORT"}
    assert [gap.line for gap in graph.gaps if "EnvVar" in gap.hides] == [5, 6]
