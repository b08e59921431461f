"""Each Terrain's chunks as renderables."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np

from vitrail.components.material import Material, mesh_material
from vitrail.components.terrain import Terrain
from vitrail.components.transform import Transform
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.engine.world import World
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.maps.height_field import PATCH, HeightField
from vitrail.framework.math.matrices import Matrix, frozen
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.render.extract.batch_keys import BatchKey, BatchKeys
from vitrail.systems.render.extract.renderables import NO_LAYERS, Renderables, layers_of, spheres_around
from vitrail.systems.render.extract.viewers import camera_views
from vitrail.systems.terrain.chunks import Chunk, choose_chunks, chunk_mesh, rough_mesh
from vitrail.systems.transforms import Poses

_HIDDEN = hidden_fields(Terrain)
_BLEND = Shader(files(__package__).joinpath("blend.glsl").read_text("utf-8"))
_MATT = Material.blinn_phong(specular=0)
_SPARE_MESHES = 256  # kept beyond those in use, for a camera that turns back


class TerrainRenderer(Transient):
    def __init__(self) -> None:
        self._meshes: dict[tuple[Chunk, int], Mesh] = {}  # the last used are last

    def extract(self, world: World, cache: FrameCache) -> Iterator[Renderables]:
        views, in_use = camera_views(world, cache), 0
        for entity, (place, terrain) in sorted(world.query(Transform, Terrain)):
            matrix, field = place.world_matrix, _HIDDEN.field.stored(terrain)
            if not terrain.visible or not np.linalg.det(matrix):
                continue
            eyes = tuple(
                _eye(field, matrix, view.pose[:, 3]) for view, layers in views if terrain.layer in layers
            )
            chunks = cache.get((field, eyes), partial(choose_chunks, field, eyes))
            meshes = cache.get((field, chunks), partial(self._meshes_of, field, chunks))
            plain = mesh_material(world.get(entity, Material)) if world.has(entity, Material) else _MATT
            look = (
                plain,
                _HIDDEN.textures.stored(terrain),
                _HIDDEN.blend.stored(terrain),
                field.size,
                terrain.tile,
            )
            painted, in_use = cache.get(look, partial(_painted, *look)), in_use + len(meshes)
            facts = entity, matrix.tobytes(), terrain.layer, terrain.cast_shadows, painted
            rows = partial(_rows, entity, matrix, terrain.layer, terrain.cast_shadows)
            rough = cache.get((field, "rough"), partial(rough_mesh, field))
            stand_in = cache.get((facts, rough), partial(rows, [rough], painted))
            yield from cache.get(
                (facts, field, chunks), partial(_apart, rows, meshes, painted, plain, stand_in)
            )
        for key in list(self._meshes)[: -in_use - _SPARE_MESHES]:
            del self._meshes[key]

    def _meshes_of(self, field: HeightField, chunks: tuple[Chunk, ...]) -> list[Mesh]:
        keys = [(chunk, chunk.version(field)) for chunk in chunks]
        for key in keys:
            self._meshes[key] = self._meshes.pop(key) if key in self._meshes else chunk_mesh(field, key[0])
        return [self._meshes[key] for key in keys]


def _eye(field: HeightField, matrix: Matrix, position: Any) -> tuple[float, ...]:
    """It is rounded, so that most frames choose no chunks."""
    (x, y, z, _), grain = np.linalg.solve(matrix, position), max(field.cell) * PATCH / 4
    above = (y - field.at(x, z)[0]) * np.linalg.norm(matrix[:3, 1]) / np.linalg.norm(matrix[:3, 0])
    return tuple(
        round(each / grain) * grain for each in (x + field.size[0] / 2, z + field.size[1] / 2, above)
    )


def _painted(
    plain: Material, textures: tuple[Texture, ...], blend: tuple[Texture, ...], size: Any, tile: float
) -> Material:
    if not textures:
        return plain
    params: dict[str, Any] = {f"ground_{number}": each for number, each in enumerate(textures)}
    params |= {"ground_repeats": (size[0] / tile, size[1] / tile)} | (
        {"ground_weights": blend[0]} if blend else {}
    )
    return plain.replace(shader=_BLEND, params=params, keywords={f"GROUND_{len(textures)}"})


def _apart(
    rows: Any, meshes: list[Mesh], painted: Material, plain: Material, stand_in: Renderables
) -> list[Renderables]:
    """The plain material casts the shadows, since a shader's are drawn anew in every frame."""
    return [
        replace(rows(meshes, painted), casting=NO_LAYERS, stand_in=stand_in),
        replace(rows(meshes, plain), shown=NO_LAYERS),
    ]


def _rows(
    entity: int, matrix: Matrix, layer: int, casts: bool, meshes: list[Mesh], material: Material
) -> Renderables:
    count, stretch = len(meshes), np.linalg.norm(matrix[:3, :3], 2)
    keys = BatchKeys(
        [BatchKey(each, material, True) for each in meshes], np.arange(count) if count > 1 else None
    )
    matrices, spheres = np.repeat(matrix[None, :3].astype(np.float32), count, axis=0), keys.spheres()
    mirrored = np.ones(count, bool) if np.linalg.det(matrix) < 0 else None
    centers, radii = matrix[:3, :3] @ spheres[:, :3].T + matrix[:3, 3:], spheres[:, 3] * stretch * 1.001
    shown = layers_of(np.full(count, layer), np.ones(count, bool))
    return Renderables(
        Poses(Matrices(matrices), matrices[:, :, 3].T, np.full(count, stretch, np.float32), mirrored),
        keys,
        frozen(np.ones((count, 4), np.float32)),
        spheres_around(centers.astype(np.float32), radii.astype(np.float32), radii.max()),
        shown,
        shown if casts else NO_LAYERS,
        mirrored,
        entities=np.full(count, entity),
        source=(Terrain, entity),
    )
