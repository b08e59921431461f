"""Sound, placed in the world."""

from vitrail.framework.audio.state import AudioState
from vitrail.framework.ecs.app import BaseApp
from vitrail.framework.ecs.world import World


def install(app: BaseApp) -> None:
    app.add_system(play_audio, "last", after="game", needs=AudioState, name="audio")


def play_audio(world: World, dt: float) -> None:
    from vitrail.systems.audio.playing import advance_voices

    advance_voices(world)
