"""Sound, placed in the world."""

from collections.abc import Collection

from vitrail.framework.audio.state import AudioState
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.data import ReplaceHooks


def install(app: BaseApp) -> None:
    app.add_system(play_audio, "last", after="game", needs=AudioState, name="audio")
    app.world.resources[ReplaceHooks].append(_leave_replaced)


def play_audio(world: World, dt: float) -> None:
    from vitrail.systems.audio.playing import advance_voices

    advance_voices(world)


def _leave_replaced(world: World, replaced: Collection[int]) -> None:
    """A game starts its loops again after a load, so one that stayed with its id would be doubled."""
    if (state := world.resources.get(AudioState)) is not None:
        state.table.leave(replaced)
