import pytest
from mapfiles import SHEET

from vitrail import load_map


@pytest.fixture
def load(tmp_path):
    (tmp_path / "sheet.png").write_bytes(SHEET)

    def loaded(text, name="a.tmx", **others):
        for each, data in {
            name: text,
            **{key.replace("_", "."): value for key, value in others.items()},
        }.items():
            (tmp_path / each).write_bytes(data.encode() if isinstance(data, str) else data)
        return load_map(tmp_path / name)

    return loaded
