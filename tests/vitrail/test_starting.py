import pytest
from processes import output, python, vitrail


@pytest.mark.parametrize(("kind", "count"), [("3d", 4), ("2d", 3), ("multiplayer", 3)])
def test_a_new_game_passes_its_tests_and_starts(tmp_path, kind, count):
    output(vitrail("new", "my gäme", "--kind", kind, cwd=tmp_path))

    assert f"{count} passed" in output(python("-m", "pytest", cwd=tmp_path / "my gäme"))
    arguments, options = ["--port=0"] * (kind == "multiplayer"), {"VITRAIL_BACKEND": "none"}
    output(python("main.py", *arguments, cwd=tmp_path / "my gäme", VITRAIL_FRAMES="5", **options))


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "systems.py").write_text("mine")

    result = vitrail("new", tmp_path)

    assert result.returncode == 1 and "systems.py already" in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("systems.py", "mine")]
