"""Each block of Sprites, and each block of WorldLabels, as a batch."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail import Sprite, Transform, World, WorldLabel
from vitrail.extend import Block, Extraction, Poses, SpriteBatch, Transient, blocks, describe

if TYPE_CHECKING:
    from vitrail.framework.text.outlined import OutlinedGlyphs

_SPRITE, _LABEL = describe(Sprite).columns, describe(WorldLabel).columns
_WORDING: tuple[Any, ...] = WorldLabel.text, WorldLabel.font, WorldLabel.weight
_KEPT_FONTS = 64  # each weight counts as one, so a tween of it would otherwise keep a thousand


class _Sprites(SpriteBatch):
    tick = 0  # of the last change to its block that it has taken in


def sprite_batches(world: World, extraction: Extraction) -> Iterator[SpriteBatch]:
    found = blocks(world, Transform, Sprite)
    for block, poses in zip(found, extraction.poses(found), strict=True):
        batch = extraction.cached(block, None, _Sprites)
        if (tick := block.changed_at(*_SPRITE.values())) > batch.tick:
            if block.changed_at() > batch.tick:
                batch.set(entity=block.entities, rank=block.entities)
            changed = {name: field for name, field in _SPRITE.items() if block.changed_at(field) > batch.tick}
            batch.set(**{name: block.read(field) for name, field in changed.items()}).tick = tick
        yield batch.set(matrix=poses)


class _Letters(NamedTuple):
    rows: NDArray[np.intp]  # each one's label
    places: NDArray[Any]  # as OutlinedGlyphs lays them out
    fonts: list["OutlinedGlyphs"]
    which: NDArray[np.intp]  # each one's font


class _Fonts(Transient):
    """A resource, so that glyphs outlast the labels that they were drawn for."""

    def __init__(self, world: World) -> None:
        from vitrail.framework.text.outlined import OutlinedGlyphs

        self.glyphs = functools.lru_cache(_KEPT_FONTS)(functools.partial(OutlinedGlyphs, world.resources))


def label_batches(world: World, extraction: Extraction) -> Iterator[SpriteBatch]:
    found, cached = blocks(world, Transform, WorldLabel), extraction.cached
    for block, poses in zip(found, extraction.poses(found), strict=True):
        letters = cached((block, "letters"), block.changed_at(*_WORDING), _lay_out, world, block)
        batch = cached((block, "labels"), None, functools.partial(SpriteBatch, pickable=False))
        looks = block.changed_at(*_LABEL.values()), [each.atlas for each in letters.fonts]
        cached((block, "looks"), looks, _dress, batch, block, letters)
        yield cached((block, "places"), (poses, looks), _place, batch, poses, letters)


def _lay_out(world: World, block: Block) -> _Letters:
    texts, files, weights = map(block.read, _WORDING)
    fonts = list(zip(files, weights.tolist(), strict=True))
    numbers = {font: number for number, font in enumerate(dict.fromkeys(fonts))}
    kept = world.resources.get(_Fonts) or world.resources.add(_Fonts(world))
    glyphs = [kept.glyphs(file or None, weight or None) for file, weight in numbers]
    which = np.fromiter(map(numbers.__getitem__, fonts), np.intp, len(fonts))
    layout = functools.cache(lambda text, font: glyphs[font].layout(text))
    laid = list(map(layout, texts, which.tolist()))
    for each in glyphs:
        each.publish()
    rows = np.repeat(np.arange(len(laid)), list(map(len, laid)))
    return _Letters(rows, np.concatenate(laid), glyphs, which[rows])


def _dress(batch: SpriteBatch, block: Block, letters: _Letters) -> None:
    rows, places, fonts, which = letters
    own = {name: block.read(_LABEL[name])[rows] for name in ("color", "billboard", "layer", "visible")}
    own["color"][places[:, 3] > 0, :3] = 1  # an emoji keeps its own
    batch.set(
        atlas=np.fromiter([each.atlas for each in fonts], object)[which] if fonts[1:] else fonts[0].atlas,
        frame=places[:, 0].astype(np.int64),
        offset=places[:, 1:3],
        scale=block.read(WorldLabel.size)[rows],
        entity=block.entities[rows],
        rank=np.arange(len(rows)),
        **own,
    )


def _place(batch: SpriteBatch, poses: Poses, letters: _Letters) -> SpriteBatch:
    return batch.set(matrix=poses.take(letters.rows))
