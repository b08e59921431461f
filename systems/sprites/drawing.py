"""Sprites and labels as renderables, so that they are culled and drawn as meshes are."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vitrail.components.material import Material
from vitrail.components.sprites import Sprite, WorldLabel
from vitrail.components.transform import Transform
from vitrail.framework.ecs.block import ENTITY, AnyField, Block
from vitrail.framework.ecs.fields import identities
from vitrail.framework.ecs.resources import Resources, resource_or_new
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import WarnOnce
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.reflection.registry import Transient, describe
from vitrail.systems.render.extract.batch_keys import BatchKey, BatchKeys, distinct_rows
from vitrail.systems.render.extract.billboards import (
    BILLBOARD,
    FLIP,
    FLIP_Y,
    UPRIGHT,
    billboard_key,
    billboard_reach,
    billboards,
    lower_is_later,
)
from vitrail.systems.render.extract.renderables import Renderables, layers_of
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.transforms import Poses

if TYPE_CHECKING:
    from vitrail.framework.text.outlined import OutlinedGlyphs

_SHAPING: tuple[AnyField, ...] = (
    Sprite.atlas,
    Sprite.frame,
    Sprite.flip,
    Sprite.billboard,
    Sprite.upright,
    Sprite.flip_y,
)
_WORDING: tuple[AnyField, ...] = WorldLabel.text, WorldLabel.font, WorldLabel.weight
_KEPT_FONTS = 64  # each weight counts as one, so a tween of it would otherwise keep a thousand
_LABELLING: tuple[AnyField, ...] = tuple(describe(WorldLabel).columns.values())


class SpriteRenderer(Transient):
    def __init__(self, scene: Scene, resources: Resources) -> None:
        self._resources = resources
        self._matrices, self._cache, self._warn = scene.matrices, scene.cache, WarnOnce()
        self._glyphs = functools.lru_cache(maxsize=_KEPT_FONTS)(self._new_glyphs)

    def sprites(self, storage: Storage) -> Iterator[Renderables]:
        blocks = storage.blocks(Transform, Sprite)
        return map(self._sprites, blocks, self._matrices.of(blocks))

    def labels(self, storage: Storage) -> Iterator[Renderables]:
        labels, cache = storage.blocks(Transform, WorldLabel), self._cache
        for block, poses in zip(labels, self._matrices.of(labels), strict=True):
            letters = cache.get(
                (block, "letters", block.changed_at(*_WORDING)), functools.partial(self._letters, block)
            )
            if len(letters[0]):
                fonts = tuple((each.mesh, each.texture) for each in letters[2])
                keys = cache.get(
                    (block, block.changed_at(*_WORDING), fonts), functools.partial(_font_keys, *letters[2:])
                )
                key = poses, block.changed_at(*_LABELLING), keys
                yield cache.get(key, functools.partial(_labels, block, poses, *letters[:2], keys))

    def _sprites(self, block: Block, poses: Poses) -> Renderables:
        def part(name: object, make: Any, *fields: AnyField) -> Any:
            return self._cache.get((block, "sprite", name, block.changed_at(*fields)), make)

        given, orders, index = part("atlases", lambda: _distinct_atlases(block), Sprite.atlas, Sprite.order)
        atlases = tuple(map(Atlas.as_drawn, given))
        keys = part(
            ("keys", atlases),
            lambda: BatchKeys(list(map(billboard_key, atlases, orders)), index),
            Sprite.atlas,
            Sprite.order,
        )
        inputs, reach = part(
            ("shapes", atlases),
            lambda: _sprite_shapes(block, keys, atlases, self._warn),
            Sprite.order,
            *_SHAPING,
        )
        colors = part("colors", lambda: frozen(block.read(Sprite.color).copy()), Sprite.color)
        shown = part(
            "layers",
            lambda: layers_of(block.read(Sprite.layer), block.read(Sprite.visible)),
            Sprite.layer,
            Sprite.visible,
        )
        ids = part("ids", lambda: block.read(ENTITY).copy())

        def made() -> Renderables:
            by_y = block.read(Sprite.y_sort)
            ties = np.where(by_y, lower_is_later(poses.origins[1]), ids) if by_y.any() else ids
            return billboards(keys, poses, colors, shown, reach, inputs=inputs, entities=ids, ties=ties)

        return self._cache.get(
            (poses, keys, id(inputs), id(colors), shown, block.changed_at(Sprite.y_sort)), made
        )

    def _letters(
        self, block: Block
    ) -> tuple[NDArray[np.intp], Floats, list["OutlinedGlyphs"], NDArray[np.intp] | None]:
        """Each letter's row of the block, and its frame and place; the fonts, and each row's."""
        texts, files, weights = map(block.read, _WORDING)
        fonts = list(zip(files, weights.tolist(), strict=True))
        numbers = {font: number for number, font in enumerate(dict.fromkeys(fonts))}
        glyphs = [self._glyphs(*font) for font in numbers]
        which = np.fromiter(map(numbers.__getitem__, fonts), np.intp, len(fonts))
        layout = functools.cache(lambda text, font: glyphs[font].layout(text))
        laid = list(map(layout, texts, which.tolist()))
        for each in glyphs:
            each.publish()
        rows = np.repeat(np.arange(len(laid)), list(map(len, laid)))
        return rows, np.concatenate(laid), glyphs, which[rows] if len(glyphs) > 1 else None

    def _new_glyphs(self, font: Any, weight: int) -> "OutlinedGlyphs":
        from vitrail.framework.text.layout import MissingGlyphs
        from vitrail.framework.text.outlined import OutlinedGlyphs

        return OutlinedGlyphs(font or None, weight or None, resource_or_new(self._resources, MissingGlyphs))


def _distinct_atlases(block: Block) -> tuple[list[Atlas], list[int], Any]:
    """Each pair of an atlas and an order, and which of those each row has."""
    atlases, orders = block.read(Sprite.atlas), block.read(Sprite.order)
    firsts, index = distinct_rows([identities(atlases), orders])
    return list(atlases[firsts]), orders[firsts].tolist(), index


def _sprite_shapes(
    block: Block, keys: BatchKeys, atlases: tuple[Atlas, ...], warn: WarnOnce
) -> tuple[Floats, NDArray[Any]]:
    _, frames, *switches = map(block.read, _SHAPING)
    last = keys.per_row([len(each) - 1 for each in atlases])
    for row in np.flatnonzero(frames > last)[:1]:
        warn(
            f"The Sprite of entity {block.read(ENTITY)[row]} asks for a frame past the end of "
            f"{block.read(Sprite.atlas)[row]!r}, so it shows the last. Frames are counted from 0."
        )
    inputs = np.zeros((len(block), 4), np.float32)
    inputs[:, 0] = np.minimum(frames, last)
    inputs[:, 3] = sum(
        each.view(np.uint8) * flag
        for each, flag in zip(switches, (FLIP, BILLBOARD, UPRIGHT, FLIP_Y), strict=True)
    )
    return frozen(inputs), keys.per_row(list(map(billboard_reach, atlases)))


def _font_keys(fonts: list["OutlinedGlyphs"], index: NDArray[np.intp] | None) -> BatchKeys:
    sampler = Sampler(wrap="clamp")
    materials = (
        Material.unlit(texture=each.texture, sampler=sampler, alpha="blend", cull="off") for each in fonts
    )
    return BatchKeys(
        [BatchKey(each.mesh, material, False) for each, material in zip(fonts, materials, strict=True)], index
    )


def _labels(
    block: Block, poses: Poses, rows: NDArray[np.intp], letters: Floats, keys: BatchKeys
) -> Renderables:
    def column(field: AnyField) -> NDArray[Any]:
        return block.read(field)[rows]

    sizes, matrices = column(WorldLabel.size).astype(np.float32), poses.matrices.take(rows)
    matrices[:, :, :3] *= sizes[:, None, None]
    colors = column(WorldLabel.color)
    colors[letters[:, 3] > 0, :3] = 1  # an emoji keeps its own
    return billboards(
        keys,
        Poses(Matrices(matrices), poses.origins[:, rows], poses.stretch[rows] * sizes, None),
        frozen(colors),
        layers_of(column(WorldLabel.layer), column(WorldLabel.visible)),
        np.hypot(letters[:, 1], letters[:, 2]) + 2,
        inputs=frozen(
            np.column_stack([letters[:, :3], column(WorldLabel.billboard) * np.float32(BILLBOARD)])
        ),
        ties=np.arange(len(rows)),
        owners=column(ENTITY),
    )
