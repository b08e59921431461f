"""Which tools a launch asks for. Each is imported only then, so that a game starts quickly."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vitrail.framework.ecs.schedule import Schedule
from vitrail.framework.ecs.world import World
from vitrail.launch import Launch
from vitrail.systems.render.renderer import Renderer
from vitrail.tools.inspector.switch import InspectorSwitch
from vitrail.tools.tool import Tool

if TYPE_CHECKING:
    from vitrail.tools.replaying import Playback


def playback_for(launch: Launch) -> "Playback | None":
    if launch.replay is None:
        return None
    from vitrail.tools.replaying import Playback

    return Playback(launch.replay)


def tools_for(
    launch: Launch,
    playback: "Playback | None",
    seed: int,
    world: World,
    schedule: Schedule,
    renderer: Renderer,
) -> Iterator[Tool]:
    """Code reloads even while the inspector pauses, and the inspector works during a replay."""
    if launch.watch is not None:
        from vitrail.tools.watching import Watcher

        yield Watcher(world, launch.watch)
    yield InspectorSwitch(world, schedule, renderer)
    if playback is not None:
        from vitrail.tools.replaying import Replayer

        yield Replayer(world, playback)
    elif launch.record is not None:
        from vitrail.tools.replaying import Recorder

        yield Recorder(world, launch.record, seed)
    if launch.video is not None:
        from vitrail.tools.video import Video

        yield Video(renderer._device, launch.video)
