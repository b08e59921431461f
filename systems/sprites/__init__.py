"""Sprites, flipbooks and labels in the world."""

from typing import TYPE_CHECKING, Any

from vitrail import Flipbook, Sprite, World, WorldLabel
from vitrail.extend import Extraction, add_renderables

if TYPE_CHECKING:
    from vitrail import App


def install(app: "App") -> None:
    app.add_system(_turn_flipbooks, "last", after="game", needs=Flipbook, name="sprites")
    add_renderables(app, _batches, needs=(Sprite, WorldLabel))


def _turn_flipbooks(world: World, dt: float) -> None:
    from vitrail.systems.sprites.flipbooks import turn_flipbooks

    turn_flipbooks(world, dt)


def _batches(world: World, extraction: Extraction) -> Any:
    from vitrail.systems.sprites.drawing import label_batches, sprite_batches

    return *sprite_batches(world, extraction), *label_batches(world, extraction)
