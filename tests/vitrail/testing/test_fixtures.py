import pytest

from vitrail import user_folder


@pytest.mark.usefixtures("temporary_user_folder")
def test_the_players_folder_can_be_a_temporary_one(tmp_path):
    folder = user_folder("My Game")

    assert folder.is_relative_to(tmp_path) and not list(folder.iterdir())
