"""Which tools a launch asks for. Each is imported only then, so that a game starts quickly."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from vitrail.framework.engine.frame_loop import FrameLoop
from vitrail.framework.engine.world import World
from vitrail.framework.scratch import follow_launch, note_play
from vitrail.launch import IS_BUILT, Launch
from vitrail.systems.render.renderer import Renderer
from vitrail.tools.tool import Tool

if TYPE_CHECKING:
    from vitrail.tools.recording import Recording


class Driver(NamedTuple):
    """Lets the explorer take over the next App that is made, even by a script that it cannot change."""

    tools: Callable[[World, int], Iterable[Tool]]  # given the seed, in place of those that a launch asks for
    run: Callable[[Any], None]  # given the App, in place of its own loop


driver: ContextVar[Driver | None] = ContextVar("driver", default=None)
_claims: weakref.WeakSet[Tool] = weakref.WeakSet()  # open tools that have the files a launch names


class _Claim(Tool):
    def __init__(self) -> None:
        _claims.add(self)

    def close(self) -> None:
        _claims.discard(self)


def for_one_app(launch: Launch) -> Launch:
    """An App made while another records, replays or films does none of those."""
    return replace(launch, record=None, replay=None, video=None) if _claims else launch


def recording_for(launch: Launch) -> "Recording | None":
    follow_launch()
    if launch.replay is None:
        return None
    from vitrail.tools.recording import read_recording

    return read_recording(launch.replay)


def tools_for(
    launch: Launch,
    recording: "Recording | None",
    seed: int,
    world: World,
    loop: FrameLoop,
    renderer: Renderer,
) -> Iterator[Tool]:
    """Code reloads even while the inspector pauses, and the inspector works during a replay.

    A built game can only record, for a player's bug report: its launch asks for nothing else.
    """
    note_play()
    if launch.watch is not None:
        from vitrail.tools.watching import Watcher

        yield Watcher(world, launch.watch, renderer)
    if not IS_BUILT:
        from vitrail.tools.inspector.switch import InspectorSwitch

        may_rewind, may_edit = not (launch.record or launch.replay), not launch.record
        yield (switch := InspectorSwitch(world, loop, renderer, may_rewind, may_edit))
        if launch.watch is not None:
            switch.start_timeline()
    if launch.record or launch.replay or launch.video:
        yield _Claim()
    if recording is not None:
        from vitrail.tools.replaying import replay_tools

        yield from replay_tools(world, recording, launch.record)
    elif launch.record is not None:
        from vitrail.tools.replaying import Recorder

        yield Recorder(world, launch.record, seed)
    if launch.video is not None:
        from vitrail.tools.video import Video

        yield Video(renderer.device, launch.video)
