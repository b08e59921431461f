"""Sprites, labels, particles and debug lines as chunks, so that they are culled and drawn as meshes are.

A card's `poses` are: its frame; its offset across and up; and its flags, as in shaders/inputs.glsl.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import ALPHA_MODES, Material
from vitrail.components.particles import Particles
from vitrail.components.sprite import Sprite, WorldLabel
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.world import World
from vitrail.framework.errors import WarnOnce
from vitrail.framework.frame_cache import FrameCache
from vitrail.framework.graphics.atlas import Atlas, whole_atlas
from vitrail.framework.graphics.debug import Lines
from vitrail.framework.graphics.geometry import make_geometry
from vitrail.framework.graphics.glyphs import Glyphs
from vitrail.framework.graphics.mesh import shared_mesh
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.systems.particles import Pool
from vitrail.systems.render.chunks import NO_LAYERS, Chunk, Layers, layers_of, spheres_around
from vitrail.systems.render.looks import Look, Looks, distinct_rows
from vitrail.systems.transforms import Poses, WorldMatrices

FLIP, BILLBOARD, UPRIGHT = 1, 2, 4

_SHAPING: tuple[AnyField, ...] = Sprite.atlas, Sprite.frame, Sprite.flip, Sprite.billboard, Sprite.upright
_WORDING: tuple[AnyField, ...] = WorldLabel.text, WorldLabel.font
_LABELLING: tuple[AnyField, ...] = tuple(WorldLabel._fields.values())
_STEPS = np.linspace(0, 1, 256)  # of a particle's life
_PARTICLE_MATRIX = np.eye(12, dtype=np.float32)[[3, 7, 11, 0]]  # from x, y, z and size
_PARTICLE_MATRIX[3, [5, 10]] = 1
_LINE = Look(
    shared_mesh(make_geometry([(-0.5, 0, 0), (0.5, 0, 0)], corners=2), "debug line"), Material.unlit(), False
)


class Cards:
    def __init__(self, world: World, matrices: WorldMatrices, cache: FrameCache) -> None:
        self._world, self._matrices, self._cache = world, matrices, cache
        self._warn = WarnOnce()
        self._glyphs: dict[Any, Glyphs] = {}
        self._facing = np.empty((0, 4), np.float32)  # every particle's poses

    def chunks(self) -> Iterator[Chunk]:
        storage, cache = self._world._storage, self._cache
        sprites, labels = storage.blocks(Transform, Sprite), storage.blocks(Transform, WorldLabel)
        for block, poses in zip(sprites, self._matrices.of(sprites), strict=True):
            yield self._sprites(block, poses)
        for block, poses in zip(labels, self._matrices.of(labels), strict=True):
            letters = cache.get(
                (block, "letters", block.stamp(*_WORDING)), functools.partial(self._letters, block)
            )
            if len(letters[0]):
                looks = tuple((each.mesh, each.texture) for each in letters[2])
                key = poses, block.stamp(*_LABELLING), looks
                yield cache.get(key, functools.partial(_labels, block, poses, *letters))
        for pool in storage.services["particles"].pools.values():
            look = cache.get(pool.kind, functools.partial(_particle_look, pool.kind))
            yield cache.get((pool, pool.version), functools.partial(self._particles, pool, *look))
        if lines := [each for stage in self._world.debug._lines.values() for each in stage if len(each.ends)]:
            yield _lines(lines)

    def _sprites(self, block: Block, poses: Poses) -> Chunk:
        def part(name: str, make: Any, *fields: AnyField) -> Any:
            return self._cache.get((block, "sprite", name, block.stamp(*fields)), make)

        looks, atlases = part("looks", lambda: _sprite_looks(block), Sprite.atlas, Sprite.order)
        inputs, reach = part(
            "shapes", lambda: _sprite_shapes(block, looks, atlases, self._warn), Sprite.order, *_SHAPING
        )
        colors = part("colors", lambda: frozen(block.read(Sprite.color).copy()), Sprite.color)
        shown = part(
            "layers",
            lambda: layers_of(block.read(Sprite.layer), block.read(Sprite.visible)),
            Sprite.layer,
            Sprite.visible,
        )
        ids = part("ids", lambda: block.read(ENTITY).copy())
        key = poses, looks, id(inputs), id(colors), shown
        return self._cache.get(
            key, lambda: _chunk(looks, poses, colors, shown, reach, inputs=inputs, entities=ids, ties=ids)
        )

    def _letters(
        self, block: Block
    ) -> tuple[NDArray[np.intp], Floats, list[Glyphs], NDArray[np.intp] | None]:
        """Each letter's row of the block, and its frame and place; the fonts, and each row's."""
        texts, fonts = map(block.read, _WORDING)
        names, which = np.unique(fonts.astype(str), return_inverse=True)
        for name in set(names.tolist()) - self._glyphs.keys():
            self._glyphs[name] = Glyphs(name or None)
        glyphs = [self._glyphs[name] for name in names.tolist()]
        layout = functools.cache(lambda text, font: glyphs[font].layout(text))
        laid = list(map(layout, texts, which.tolist()))
        for each in glyphs:
            each.publish()
        rows = np.repeat(np.arange(len(laid)), list(map(len, laid)))
        return rows, np.concatenate(laid), glyphs, which[rows] if len(glyphs) > 1 else None

    def _particles(self, pool: Pool, looks: Looks, colors: Floats, sizes: Floats, reach: float) -> Chunk:
        state, kind = pool.state, pool.kind
        steps = (state[6] * np.float32(len(_STEPS))).astype(np.intp)
        fields = np.vstack([state[:3], sizes.take(steps, mode="clip")])
        poses = Poses(frozen((fields.T @ _PARTICLE_MATRIX).reshape(-1, 3, 4)), fields[:3], fields[3], None)
        if len(self._facing) < pool.count:
            self._facing = frozen(np.tile(np.array([0, 0, 0, BILLBOARD], np.float32), (2 * pool.count, 1)))
        shown = Layers(np.array([1 << kind.layer], np.uint32), 1 << kind.layer, complete=True)
        tints = frozen(colors.take(steps, axis=0, mode="clip"))
        # Light adds up the same in any order, so such particles need no sorting among themselves.
        return _chunk(looks, poses, tints, shown, reach, inputs=self._facing, as_one=kind.alpha == "add")


def _chunk(looks: Looks, poses: Poses, colors: Floats, shown: Layers, reach: Any, **more: Any) -> Chunk:
    radii = poses.stretch * reach
    spheres = spheres_around(poses.origins, radii, radii.max())
    return Chunk(poses, looks, colors, None, shown, NO_LAYERS, spheres, is_card=True, **more)


def _look(atlas: Atlas, order: int = 0, alpha: Any = None) -> Look:
    alpha = alpha or atlas._alpha
    queue = ALPHA_MODES[alpha][1] + order
    material = Material.unlit(
        texture=atlas.texture, sampler=atlas._sampler, alpha=alpha, cull="off", queue=queue
    )
    return Look(atlas._mesh, material, False)


def _reach(atlas: Atlas) -> float:
    return float(np.linalg.norm(atlas._quads[:, :2] / 2 + np.abs(atlas._quads[:, 2:]), axis=1).max())


def _sprite_looks(block: Block) -> tuple[Looks, list[Atlas]]:
    atlases, orders = block.read(Sprite.atlas), block.read(Sprite.order)
    firsts, index = distinct_rows([identities(atlases), orders])
    return Looks([_look(atlases[row], int(orders[row])) for row in firsts], index), list(atlases[firsts])


def _sprite_shapes(
    block: Block, looks: Looks, atlases: list[Atlas], warn: WarnOnce
) -> tuple[Floats, NDArray[Any]]:
    _, frames, flip, billboard, upright = map(block.read, _SHAPING)
    last = looks.per_row([len(each) - 1 for each in atlases])
    for row in np.flatnonzero(frames > last)[:1]:
        warn(
            f"The Sprite of entity {block.read(ENTITY)[row]} asks for a frame past the end of "
            f"{block.read(Sprite.atlas)[row]!r}, so it shows the last. Frames are counted from 0."
        )
    inputs = np.zeros((len(block), 4), np.float32)
    inputs[:, 0] = np.minimum(frames, last)
    inputs[:, 3] = (
        flip.view(np.uint8) * FLIP + billboard.view(np.uint8) * BILLBOARD + upright.view(np.uint8) * UPRIGHT
    )
    return frozen(inputs), looks.per_row(list(map(_reach, atlases)))


def _labels(
    block: Block, poses: Poses, rows: NDArray[np.intp], letters: Floats, fonts: list[Glyphs], index: Any
) -> Chunk:
    def column(field: AnyField) -> NDArray[Any]:
        return block.read(field)[rows]

    sizes, matrices = column(WorldLabel.size).astype(np.float32), poses.matrices[rows]
    matrices[:, :, :3] *= sizes[:, None, None]
    sampler = Sampler(wrap="clamp")
    materials = (
        Material.unlit(texture=each.texture, sampler=sampler, alpha="blend", cull="off") for each in fonts
    )
    looks = Looks(
        [Look(each.mesh, material, False) for each, material in zip(fonts, materials, strict=True)], index
    )
    return _chunk(
        looks,
        Poses(frozen(matrices), poses.origins[:, rows], poses.stretch[rows] * sizes, None),
        frozen(column(WorldLabel.color)),
        layers_of(column(WorldLabel.layer), column(WorldLabel.visible)),
        np.hypot(letters[:, 1], letters[:, 2]) + 2,
        inputs=frozen(np.column_stack([letters, column(WorldLabel.billboard) * np.float32(BILLBOARD)])),
        ties=np.arange(len(rows)),
    )


@functools.cache
def _soft_dot() -> Texture:
    steps = np.linspace(-1, 1, 32)
    return Texture(
        np.dstack([np.ones((32, 32)), (1 - np.add.outer(steps**2, steps**2)).clip(0) ** 2]), name="dot"
    )


def _particle_look(kind: Particles) -> tuple[Looks, Floats, Floats, float]:
    def over_life(stops: Any) -> Floats:
        return np.array(np.interp(_STEPS, np.linspace(0, 1, len(stops)), stops), np.float32)

    atlas = whole_atlas(kind.texture or _soft_dot())
    colors = np.column_stack([over_life(channel) for channel in zip(*kind.colors, strict=True)])
    return Looks([_look(atlas, alpha=kind.alpha)], None), colors, over_life(kind.sizes), _reach(atlas)


def _lines(lines: list[Lines]) -> Chunk:
    ends = np.concatenate([each.ends for each in lines], dtype=np.float32)
    colors = np.repeat(
        np.array([each.color for each in lines], np.float32), [len(each.ends) for each in lines], axis=0
    )
    matrices = np.zeros((len(ends), 3, 4), np.float32)
    matrices[:, :, 0], matrices[:, :, 3] = ends[:, 1] - ends[:, 0], ends.mean(axis=1)
    poses = Poses(frozen(matrices), matrices[:, :, 3].T, np.linalg.norm(matrices[:, :, 0], axis=1), None)
    return _chunk(
        Looks([_LINE], None), poses, frozen(colors), Layers(np.ones(1, np.uint32), 1, complete=True), 0.5
    )
