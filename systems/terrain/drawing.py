"""Each Terrain's chunks as batches."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail import Material, Mesh, Shader, Terrain, Texture, Transform, World
from vitrail.components.terrain import HIDDEN
from vitrail.extend import Extraction, MeshBatch
from vitrail.framework.maps.height_field import PATCH, HeightField
from vitrail.systems.terrain.chunks import Chunk, choose_chunks, chunk_mesh, rough_mesh

_BLEND = Shader(files(__package__).joinpath("blend.glsl").read_text("utf-8"))
_MATT = Material.blinn_phong(specular=0)
_SPARE_MESHES = 256  # kept beyond those in use, for a camera that turns back


def terrain_batches(world: World, extraction: Extraction) -> Iterator[MeshBatch]:
    views, cached, in_use = extraction.viewpoints(), extraction.cached, 0
    known = cached("meshes", None, dict[tuple[Chunk, int], Mesh])  # the last used are last
    for entity, (place, terrain) in sorted(world.query(Transform, Terrain)):
        matrix, field = place.world_matrix, HIDDEN.field.stored(terrain)
        if not terrain.visible or not np.linalg.det(matrix):
            continue
        eyes = [_eye(field, matrix, each.position) for each in views if terrain.layer in each.layers]
        chunks = cached((entity, "chunks"), (field, eyes), choose_chunks, field, eyes)
        meshes = cached((entity, "meshes"), (field, chunks), _meshes, field, chunks, known)
        plain = world.get(entity, Material) if world.has(entity, Material) else _MATT
        look = plain, HIDDEN.textures.stored(terrain), HIDDEN.blend.stored(terrain), field.size, terrain.tile
        painted, rough = cached(look, None, _painted, *look), cached(field, None, rough_mesh, field)
        facts = entity, terrain.layer, terrain.cast_shadows, meshes, rough, plain, painted
        batches, in_use = cached(entity, None, _batches), in_use + len(meshes)
        cached((entity, "rows"), (matrix.tobytes(), facts), _fill, batches, matrix, *facts)
        yield from batches[:2]
    for key in list(known)[: -in_use - _SPARE_MESHES]:
        del known[key]


def _meshes(field: HeightField, chunks: tuple[Chunk, ...], known: dict[Any, Mesh]) -> list[Mesh]:
    keys = [(chunk, chunk.version(field)) for chunk in chunks]
    for key in keys:
        known[key] = known.pop(key) if key in known else chunk_mesh(field, key[0])
    return [known[key] for key in keys]


def _eye(field: HeightField, matrix: NDArray[Any], position: Any) -> tuple[float, ...]:
    """It is rounded, so that most frames choose no chunks."""
    (x, y, z, _), grain = np.linalg.solve(matrix, (*position, 1)), max(field.cell) * PATCH / 4
    above = (y - field.at(x, z)[0]) * np.linalg.norm(matrix[:3, 1]) / np.linalg.norm(matrix[:3, 0])
    eye = x + field.size[0] / 2, z + field.size[1] / 2, above
    return tuple(round(each / grain) * grain for each in eye)


def _painted(
    plain: Material, textures: tuple[Texture, ...], blend: tuple[Texture, ...], size: Any, tile: float
) -> Material:
    if not textures:
        return plain
    params: dict[str, Any] = {f"ground_{number}": each for number, each in enumerate(textures)}
    params["ground_repeats"] = size[0] / tile, size[1] / tile
    if blend:
        params["ground_weights"] = blend[0]
    return plain.replace(shader=_BLEND, params=params, keywords={f"GROUND_{len(textures)}"})


def _batches() -> list[MeshBatch]:
    """What cameras see, what casts the shadows, and what bounced light meets wherever the cameras are."""
    rough = MeshBatch()
    return [MeshBatch(stand_in=rough), MeshBatch(shadows_only=True), rough]


def _fill(batches: list[MeshBatch], matrix: Any, entity: int, layer: int, casts: bool, *looks: Any) -> None:
    """The plain material casts the shadows, since a shader's are drawn anew in every frame."""
    meshes, rough, plain, painted = looks
    shown, casting, stand_in = (each.set(matrix=matrix, entity=entity, layer=layer) for each in batches)
    shown.set(mesh=meshes, material=painted, cast_shadows=False)
    casting.set(mesh=meshes, material=plain, cast_shadows=casts)
    stand_in.set(mesh=rough, material=painted, cast_shadows=casts)
