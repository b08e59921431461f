"""`vitrail new`: copies one of the games in `starter/`."""

import os
from pathlib import Path

from vitrail.framework.errors import AssetError
from vitrail.framework.files import output_path

_STARTERS = Path(__file__).with_name("starter")
KINDS = {"3d": "gems", "2d": "leap", "multiplayer": "orb"}


def write_starter(folder: Path, kind: str) -> None:
    """If any of its files is there already, nothing is written."""
    game = _STARTERS / KINDS[kind]
    files = {path.relative_to(game): path for path in sorted(game.rglob("*.py"))}
    files[Path("pytest.ini")] = _STARTERS / "pytest.ini"
    if taken := [str(name) for name in files if os.path.lexists(folder / name)]:
        raise AssetError(
            f"Nothing was written: {folder} has {', '.join(taken)} already. Choose another folder."
        )
    for name, source in files.items():
        with output_path(folder / name) as path, path.open("xb") as file:
            file.write(source.read_bytes())
