"""Loading models, at once or in the background."""

import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from vitrail.framework.audio.sound import read_sound
from vitrail.framework.files import PathLike, file_stamp, find_asset
from vitrail.framework.formats.blueprint import Blueprint
from vitrail.framework.formats.gltf.scene import read_gltf
from vitrail.framework.formats.obj import read_obj
from vitrail.framework.formats.ply import read_ply
from vitrail.framework.formats.stl import read_stl
from vitrail.framework.graphics.texture import read_texture
from vitrail.framework.loading import Reading, cache, load_now
from vitrail.systems.models.model import Model

_READERS: dict[str, Callable[[Reading, bytes], Blueprint]] = {
    ".gltf": read_gltf,
    ".glb": read_gltf,
    ".obj": read_obj,
    ".ply": read_ply,
    ".stl": read_stl,
}


def load_model(path: PathLike) -> Model:
    """Read a glTF, OBJ, PLY or STL file. A relative path starts beside the file that makes this call.

    A file gives the same Model each time, until it changes. A bad one raises AssetError.
    """
    return load_now(find_asset(path), _read_model)


def _read_model(reading: Reading) -> Model:
    reader = _READERS.get(reading.path.suffix.lower())
    if reader is None:
        raise reading.error(f"a model's name must end in one of {', '.join(_READERS)}. Export it as glTF")
    data = reading.read(reading.path)
    try:
        if not data:
            raise ValueError("it is empty")
        with np.errstate(all="ignore"):  # what is not finite is refused where it is used
            model = Model(reading.path, reader(reading, data))
    except ValueError as error:
        raise reading.error(error) from None
    textures = [each for material in model._materials.values() for each in material._textures]
    reading.is_intact = lambda: not any(each._is_edited for each in textures)
    return model


_unfinished: "weakref.WeakSet[Loading]" = weakref.WeakSet()


def finish_loading() -> None:
    """Wait for every `preload`, so that how long one takes cannot differ between a game and its replay."""
    for loading in list(_unfinished):
        loading._thread.join()
    _unfinished.clear()


class Loading:
    """What `preload` gives. Keep it until the files are used: it is what keeps them cached."""

    def __init__(self, readings: list[Reading]) -> None:
        self._readings = readings
        self._sizes = [1 + (file_stamp(each.path) or (0, 0))[1] for each in readings]
        self._assets: list[Any] = []
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="vitrail-preload", daemon=True)
        self._thread.start()
        _unfinished.add(self)

    @property
    def done(self) -> bool:
        """Whether every file is ready. If one could not be read, this raises its AssetError."""
        if self._thread.is_alive():
            return False
        self.wait()
        return True

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        shares = (each.progress * size for each, size in zip(self._readings, self._sizes, strict=True))
        return sum(shares) / sum(self._sizes) if self._sizes else 1.0

    def wait(self) -> None:
        """Return when every file is ready, or raise the AssetError of one that could not be read."""
        self._thread.join()
        if self._error is not None:
            raise self._error

    def _work(self) -> None:
        try:
            for reading in self._readings:
                if reading.path.suffix.lower() in _READERS:
                    self._assets.append(cache.load(reading, _read_model))
                elif reading.path.suffix.lower() in (".wav", ".ogg", ".mp3", ".flac"):
                    self._assets.append(cache.load(reading, read_sound, False))
                else:
                    self._assets.append(cache.load(reading, read_texture, True, True))
        except Exception as error:
            self._error = error


def preload(*paths: PathLike) -> Loading:
    """Read models, images and sounds on another thread, so that loading them finds them ready."""
    return Loading([Reading(find_asset(path)) for path in paths])
