"""How a scene names a file, so that it is found after the game or the scene has moved."""

import os
from pathlib import Path
from typing import Any

import msgspec

from vitrail.framework.asset_store import current_store

# A game's script may be a folder or two below its art. Anything farther up is not part of the game.
_MOST_LEVELS_UP = 2


class _Ways(msgspec.Struct, forbid_unknown_fields=True):
    scene: str
    game: str | None = None


class AssetPaths:
    """For one scene file, which lies in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._games = folder, current_store().game_folders()

    def name(self, path: Path) -> str | dict[str, str]:
        """The way to a file from the scene's folder and, if it is the game's, from the game's too."""
        from_scene = _way(self._folder, path)
        ways = [_way(folder, path) for folder in self._games]
        from_game = min(ways, key=_levels_up)
        if _levels_up(from_game) > _MOST_LEVELS_UP:
            return from_scene
        return {"scene": from_scene, "game": from_game}

    def find(self, name: Any) -> Path:
        """What `name` gave. If the file is nowhere, this is where the scene had it."""
        ways = _Ways(name) if isinstance(name, str) else msgspec.convert(name, _Ways)
        from_scene = _path(ways.scene)
        as_saved = self._folder / from_scene
        if ways.game is None:
            # The way may pass through the game's old folder, so try ever shorter ends of it in the new one.
            parts = [part for part in from_scene.parts if part not in ("..", from_scene.anchor)][-32:]
            ends = [Path(*parts[start:]) for start in range(len(parts))]
            places = [as_saved, *filter(os.path.isfile, (each / end for end in ends for each in self._games))]
        else:
            # The file most likely travelled with whichever of the two it was nearer to.
            from_game = _path(ways.game)
            places = [folder / from_game for folder in self._games]
            places.insert(0 if len(from_scene.parts) <= len(from_game.parts) else len(places), as_saved)
        return next(filter(os.path.exists, places), as_saved)


def _path(way: str) -> Path:
    return Path(way.replace("\\", "/"))


def _way(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another of Windows' drives
        return path.as_posix()


def _levels_up(way: str) -> int:
    return _MOST_LEVELS_UP + 1 if Path(way).is_absolute() else Path(way).parts.count("..")
