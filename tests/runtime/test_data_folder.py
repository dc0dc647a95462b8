import pytest

from codewitness import Codewitness, InvalidSettings


def test_a_data_folder_that_exists_is_made_private(tmp_path):
    tmp_path.chmod(0o755)
    with Codewitness(home=tmp_path) as witness:
        witness.projects()
    assert tmp_path.stat().st_mode & 0o777 == 0o700


def test_a_shared_folder_is_refused_and_left_as_it_is(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(InvalidSettings, match="open to every user"), Codewitness(home=tmp_path) as witness:
        witness.projects()
    assert (tmp_path.stat().st_mode & 0o7777, list(tmp_path.iterdir())) == (0o1777, [])
