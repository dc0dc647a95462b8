import pytest

from codewitness import InvalidSettings, Settings


def test_arguments_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / "env").write_text("CODEWITNESS_MAX_DEPTH=1\nCODEWITNESS_MAX_REPAIRS=1\nCODEWITNESS_LLM_RETRIES=1\n")
    monkeypatch.setenv("CODEWITNESS_MAX_REPAIRS", "2")
    monkeypatch.setenv("CODEWITNESS_LLM_RETRIES", "2")
    settings = Settings.load(tmp_path / "env", llm_retries=3)
    assert (settings.max_depth, settings.max_repairs, settings.llm_retries) == (1, 2, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    content = 'CODEWITNESS_STRICT=yes\r\n# A note.\r\nexport CODEWITNESS_GIT_HOSTS="a.example, b.example"\r\n'
    (tmp_path / "env").write_bytes(content.encode(encoding))
    settings = Settings.load(tmp_path / "env")
    assert (settings.strict, settings.git_hosts) == (True, ("a.example", "b.example"))


def test_a_file_in_the_current_folder_is_not_read(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("CODEWITNESS_LLM_MODEL=planted\n")
    monkeypatch.chdir(tmp_path)
    assert Settings.load().llm_model is None


@pytest.mark.parametrize(("name", "value"), [("MAX_DEPTH", "deep"), ("QUERY_TIMEOUT", "-1"), ("LOG_FORMAT", "xml")])
def test_a_bad_value_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"CODEWITNESS_{name}", value)
    with pytest.raises(InvalidSettings, match=f"CODEWITNESS_{name} cannot be '{value}'"):
        Settings.load()


def test_a_child_process_gets_the_same_settings(settings, monkeypatch):
    settings = settings.replace(git_hosts=(), strict=True, query_timeout=0.5, llm_api_key="hunter2")
    for name, value in settings.as_environment().items():
        monkeypatch.setenv(name, value)
    assert Settings.load() == settings
    assert "hunter2" not in repr(settings)


def test_a_misspelt_setting_is_refused_with_the_nearest_one(tmp_path, monkeypatch):
    (tmp_path / "env").write_text("CODEWITNESS_EMBEDINGS=false\n")
    with pytest.raises(InvalidSettings, match=r"Did you mean CODEWITNESS_EMBEDDINGS\?"):
        Settings.load(tmp_path / "env")
    monkeypatch.setenv("CODEWITNESS_LLM_SEE_ROWS", "false")
    with pytest.raises(InvalidSettings, match=r"LLM_SEE_ROWS\. Did you mean CODEWITNESS_LLM_SEES_ROWS\?"):
        Settings.load()


@pytest.mark.parametrize(
    "variable",
    ["TEST_ALL=1", "SERVERS_DIR=/srv", "API_SERVICE_HOST=10.0.0.1", "PORT=tcp://10.0.0.1:80", "PORT_80_TCP_PROTO=tcp"],
)
def test_variables_of_the_tests_and_of_kubernetes_are_left_alone(monkeypatch, variable):
    expected = Settings.load()
    monkeypatch.setenv(*f"CODEWITNESS_{variable}".split("="))
    assert Settings.load() == expected


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("CODEWITNESS_LLM_SEES_ROWS: false", "Line 3 of"),
        ("CODEWITNESS_LLM_SEES_ROWS", "Line 3 of"),
        ("CODEWITNES_LLM_SEES_ROWS=false", "Did you mean CODEWITNESS_LLM_SEES_ROWS"),
    ],
)
def test_a_line_that_would_have_no_effect_is_refused(tmp_path, line, problem):
    (tmp_path / "env").write_text(f"POSTGRES_PASSWORD=x\n\n{line}\n")
    with pytest.raises(InvalidSettings, match=problem):
        Settings.load(tmp_path / "env")
