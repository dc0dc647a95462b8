import pytest

from codewitness.errors import Forbidden, InvalidInput
from codewitness.source import urls


@pytest.mark.parametrize(
    ("source", "is_url", "name"),
    [
        ("https://example.invalid/team/shop.git", True, "shop"),
        ("https://me:pw@example.invalid/team/shop/", True, "shop"),
        ("git@example.invalid:team/shop.git", True, "shop"),
        ("example.invalid:shop", True, "shop"),
        ("ssh://git@example.invalid:2222/team/shop.js.git", True, "shop.js"),
        ("file:///srv/my%20shop/.git", True, "my-shop"),
        ("/srv/code/shop/", False, "shop"),
        ("/srv/Käserei", False, "Käserei"),
        ("./a@b:c", False, "c"),
        (r"C:\code\shop", False, "shop"),
        ("/", False, "project"),
    ],
)
def test_sources_are_told_apart_and_named(source, is_url, name):
    assert (urls.is_git_url(source), urls.default_project_name(source)) == (is_url, name)


def test_a_typed_credential_is_split_from_its_url():
    assert urls.split_credential("https://me:p%40ss@host/a.git") == ("https://host/a.git", "me:p@ss")
    assert urls.split_credential("git@host:a.git") == ("git@host:a.git", None)
    assert urls.split_credential("https://alice@host/a.git") == ("https://host/a.git", "alice:")
    assert urls.split_credential(f"https://ghp_{'x' * 36}@host/a.git")[1] == f"ghp_{'x' * 36}"


@pytest.mark.parametrize("ref", ["main", "release/1.x", "v1.2+build", "größe", "a" * 40, "refs/pull/7/head"])
def test_ordinary_refs_pass(ref):
    assert urls.check_ref(ref) == ref


@pytest.mark.parametrize("ref", ["", "--upload-pack=x", "+main", "a:b", "a..b", "a b", "a\n", "*", "a.lock", "a" * 300])
def test_other_refs_are_refused(ref):
    with pytest.raises(InvalidInput, match="branch, tag or commit"):
        urls.check_ref(ref)


@pytest.mark.parametrize(
    ("source", "refusal"),
    [
        ("https://git.example.invalid/a.git", None),
        ("https://me:pw@GIT.example.invalid/a.git", None),
        ("git@git.example.invalid:a.git", None),
        ("ssh://git@eu.corp.invalid:2222/a.git", None),
        ("https://lab.invalid:8443/a.git", None),
        ("https://lab.invalid/a.git", Forbidden),
        ("https://git.example.invalid@other.invalid/a.git", Forbidden),
        ("https://git.example.invalid.other.invalid/a.git", Forbidden),
        ("https://notcorp.invalid/a.git", Forbidden),
        ("https://other.invalid#@git.example.invalid/a.git", InvalidInput),
        ("https://other.invalid\\@git.example.invalid/a.git", InvalidInput),
        ("ssh://other.invalid%2f@git.example.invalid/a.git", InvalidInput),
        ("ssh://-option@git.example.invalid/a.git", InvalidInput),
        ("git.example.invalid::address", InvalidInput),
        ("ftp://git.example.invalid/a.git", InvalidInput),
        ("https://git.example.invalid/a\n.git", InvalidInput),
        (" ", InvalidInput),
        ("ext::program", Forbidden),
    ],
)
def test_the_api_takes_only_listed_hosts(settings, source, refusal):
    settings = settings.replace(git_hosts=("git.example.invalid", "*.corp.invalid", "lab.invalid:8443"))
    if refusal is None:
        assert urls.check_remote_source(source, settings) is None
    else:
        with pytest.raises(refusal):
            urls.check_remote_source(source, settings)


@pytest.mark.parametrize("prefix", ["", "file://"])
def test_the_api_takes_only_paths_under_local_sources(settings, tmp_path, prefix):
    allowed = tmp_path / "code"
    allowed.mkdir()
    (allowed / "link").symlink_to(tmp_path)
    with pytest.raises(Forbidden):
        urls.check_remote_source(f"{prefix}{allowed}/shop", settings)
    settings = settings.replace(local_sources=(str(allowed),))
    urls.check_remote_source(f"{prefix}{allowed}/shop", settings)
    for outside in (f"{allowed}/../home", f"{allowed}-2", f"{allowed}/link/home", "code/shop"):
        with pytest.raises(Forbidden, match="LOCAL_SOURCES"):
            urls.check_remote_source(prefix + outside, settings)
