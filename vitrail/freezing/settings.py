"""The table `[tool.vitrail.build]` of a game's pyproject.toml."""

import tomllib
from pathlib import Path

import msgspec

from vitrail.framework.errors import VitrailError
from vitrail.framework.files import PORTABLE_NAME


class BuildSettings(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""
    icon: str | None = None
    include: list[str] = []
    exclude: list[str] = []


def read_settings(folder: Path, name: str | None = None) -> BuildSettings:
    """A `name` wins over the file's, and that over the folder's."""
    settings, path = BuildSettings(), folder / "pyproject.toml"
    if path.is_file():
        try:
            table = tomllib.loads(path.read_text("utf-8-sig")).get("tool", {}).get("vitrail", {})
            settings = msgspec.convert(table.get("build", {}), BuildSettings)
        except (ValueError, OSError, AttributeError, msgspec.ValidationError) as error:
            known = ", ".join(BuildSettings.__struct_fields__)
            raise VitrailError(
                f"{path} cannot be read: {error}. [tool.vitrail.build] takes {known}."
            ) from None
    settings.name = name or settings.name or folder.name
    if not PORTABLE_NAME.fullmatch(settings.name):
        raise VitrailError(f"The name {settings.name!r} cannot be that of a file. Give another with --name.")
    return settings
