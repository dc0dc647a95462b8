import json

import pytest

from codewitness.snapshot.dependency_changes import bumps_in

NPM = {"": {}, "node_modules/web": {"version": "4", "dependencies": {"@s/qs": "^1"}}}
LOCKS = {
    "package-lock.json": json.dumps({"packages": {**NPM, "node_modules/web/node_modules/@s/qs": {"version": "1.0"}}}),
    "yarn.lock": '"@s/qs@^1":\n  version "1.0"\n\nweb@^4, web@4:\n  version "4"\n  dependencies:\n    "@s/qs" "^1"\n',
    "pnpm-lock.yaml": "snapshots:\n\n  '@s/qs@1.0': {}\n\n  web@4:\n    dependencies:\n      '@s/qs': 1.0\n",
    "poetry.lock": '[[package]]\nname="qs"\nversion="1.0"\n[[package]]\nname="web"\n[package.dependencies]\nqs="*"\n',
    "Cargo.lock": '[[package]]\nname="qs"\nversion="1.0"\n[[package]]\nname="web"\ndependencies=["qs 1.0"]\n',
    "composer.lock": '{"packages": [{"name": "qs", "version": "1.0"}, {"name": "web", "require": {"qs": "*"}}]}',
    "Gemfile.lock": "GEM\n  specs:\n    qs (1.0)\n    web (4)\n      qs (>= 1)\n",
}


@pytest.mark.parametrize("path", LOCKS)
def test_a_lock_file_leads_from_a_package_to_those_that_need_it(path):
    (bump,), is_all = bumps_in(path, LOCKS[path], LOCKS[path].replace("1.0", "2.0"))
    assert (bump.name.endswith("qs"), bump.detail, bump.through - {bump.name}) == (True, "1.0 to 2.0", {"web"})
    assert is_all


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("go.sum", "x.org/qs v1.0 h1:a=\nx.org/qs v1.0/go.mod h1:b=\n"),
        ("Pipfile.lock", '{"default": {"qs": {"version": "1.0"}}}'),
    ],
)
def test_a_flat_lock_file_gives_its_versions(path, text):
    assert [bump.change for bump in bumps_in(path, text, text.replace("1.0", "2.0")).bumps] == ["altered"]


def test_a_setting_that_changes_beside_a_version_is_not_accounted_for():
    old = '[project]\ndependencies = ["qs==1"]\n[tool.pytest.ini_options]\naddopts = "-q"\n'
    assert bumps_in("pyproject.toml", old, old.replace("==1", "==2")).is_all
    assert not bumps_in("pyproject.toml", old, old.replace("==1", "==2").replace("-q", "-x")).is_all


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", "[]", '{"packages": 3}'])
def test_a_malformed_lock_file_is_not_accounted_for(text):
    assert bumps_in("package-lock.json", LOCKS["package-lock.json"], text) == ([], False)
