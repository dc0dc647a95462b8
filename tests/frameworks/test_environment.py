from tests.frameworks.helpers import variables_read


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
