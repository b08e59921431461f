"""`vitrail new`: copies the game in `starter/`."""

import os
from pathlib import Path

from vitrail.framework.errors import AssetError
from vitrail.framework.files import output_path

_STARTER = Path(__file__).with_name("starter")


def write_starter(folder: Path) -> None:
    """If any of its files is there already, nothing is written."""
    names = sorted(
        path.relative_to(_STARTER) for path in _STARTER.rglob("*") if path.suffix in (".py", ".ini")
    )
    if taken := [str(name) for name in names if os.path.lexists(folder / name)]:
        raise AssetError(
            f"Nothing was written: {folder} has {', '.join(taken)} already. Choose another folder."
        )
    for name in names:
        with output_path(folder / name) as path, path.open("xb") as file:
            file.write((_STARTER / name).read_bytes())
