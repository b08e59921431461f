"""The asset readers of models."""

from collections.abc import Callable

import numpy as np

from vitrail.framework.asset_store import find_asset, load_now
from vitrail.framework.assets import readers_of, register_reader
from vitrail.framework.files import PathLike
from vitrail.framework.formats.blueprint import Blueprint
from vitrail.framework.formats.fbx.scene import read_fbx
from vitrail.framework.formats.gltf.scene import read_gltf
from vitrail.framework.formats.obj import read_obj
from vitrail.framework.formats.ply import read_ply
from vitrail.framework.formats.stl import read_stl
from vitrail.framework.loading import LoadContext
from vitrail.systems.models.model import Model


def load_model(path: PathLike) -> Model:
    """Read a glTF, FBX, OBJ, PLY or STL file. A relative path starts beside the file that makes this call.

    A file gives the same Model each time, until it changes. A bad one raises AssetError.
    """
    found = find_asset(path)
    for reader in readers_of(found.suffix):
        if _read_model in reader:
            return load_now(found, _read_model, *reader[1:])
    raise LoadContext(found).error(
        "a model's name must end in one of .gltf, .glb, .fbx, .obj, .ply, .stl. Export it as glTF"
    )


def _read_model(context: LoadContext, read_format: Callable[[LoadContext, bytes], Blueprint]) -> Model:
    if not (data := context.read(context.path)):
        raise ValueError("it is empty")
    with np.errstate(all="ignore"):  # what is not finite is refused where it is used
        return Model(context.path, read_format(context, data))


register_reader(_read_model, ".gltf", ".glb", options=(read_gltf,))
register_reader(_read_model, ".fbx", options=(read_fbx,))
register_reader(_read_model, ".obj", options=(read_obj,))
register_reader(_read_model, ".ply", options=(read_ply,))
register_reader(_read_model, ".stl", options=(read_stl,))
