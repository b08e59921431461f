"""Tweens in flight, which are saved with what they move."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from vitrail.components.animation.layers import AnimationLayer
from vitrail.framework import checks
from vitrail.framework.ecs.block import ENTITY
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.engine.world import World
from vitrail.framework.flow.easing import EASES
from vitrail.framework.flow.jobs import Tween
from vitrail.framework.flow.tasks import TaskRunner
from vitrail.systems.scenes.document import Document, SavedTween
from vitrail.systems.scenes.reader import REFUSALS
from vitrail.systems.scenes.scene_reader import SceneReader
from vitrail.systems.scenes.scene_writer import SceneWriter

_SAMPLES = 256


@dataclass(frozen=True)
class _Sampled:
    """A file holds no code, so a game's own easing function is saved as its graph."""

    points: tuple[float, ...]

    def __call__(self, share: float) -> float:
        return float(np.interp(share, np.linspace(0, 1, len(self.points)), self.points))


def write_tweens(
    world: World, writer: SceneWriter, ids: dict[int, int], resources: list[type]
) -> Iterator[SavedTween]:
    """Those whose targets the writer has written."""
    runner, names = world.resources[TaskRunner], {curve: name for name, curve in EASES.items()}
    for tween in runner.tweens.values():
        target, layer = (
            tween.target.address() if isinstance(tween.target, AnimationLayer) else (tween.target, None)
        )
        if tween.done or runner.states.has_left(tween.owner):
            continue
        if way := _way_to(world, writer, ids, resources, target):
            ease: Any = next((name for curve, name in names.items() if curve is tween.curve), None)
            yield SavedTween(
                way,
                tween.name,
                writer.value(tween.start),
                writer.value(tween.end),
                tween.seconds,
                tween.elapsed,
                ease or [round(float(tween.curve(n / _SAMPLES)), 6) for n in range(_SAMPLES + 1)],
                "frames" if tween.pace == "frames" else "steps",
                tween.real_time,
                None if tween.owner is None else tween.owner.name,
                layer,
            )
    writer.finish()


def _way_to(
    world: World, writer: SceneWriter, ids: dict[int, int], resources: list[type], target: Any
) -> Any:
    kind, storage = type(target), world.resources[Storage]
    if isinstance(target, Columnar):
        return writer.handle(target) if target.storage_place.is_live else None
    if kind in resources and world.resources[kind] is target:
        return {"$resource": writer.type_name(kind)}
    if (way := writer.written(target)) or not writer.saves(kind):
        return way
    for block in storage.blocks(kind):
        for entity, each in zip(block.read(ENTITY).tolist(), storage.objects(block, kind), strict=True):
            if each is target and entity in ids:
                return {"$component": [ids[entity], writer.type_name(kind)]}
    return None


def read_tweens(
    reader: SceneReader, document: Document, resources: dict[str, Any]
) -> Iterator[tuple[Tween, str | None]]:
    """Each with the name of its state. One whose class or field the game has since dropped is reported."""
    for saved in document.tweens:
        try:
            if isinstance(saved.target, dict) and "$resource" in saved.target:
                target = resources[saved.target["$resource"]]
            else:
                target = reader.whole(saved.target)
            if saved.layer is not None:
                target = target.layer(saved.layer)
            if saved.attribute.startswith("__") or isinstance(target, type):
                raise ValueError("that is no field")
            now, ends = getattr(target, saved.attribute), [reader.whole(saved.start), reader.whole(saved.end)]
            if len({checks.array("What is tweened", each).shape for each in ends}) > 1:
                raise ValueError("its start and its end differ in shape")
            try:
                for each in ends:  # the target knows best what is valid
                    setattr(target, saved.attribute, each)
            finally:
                setattr(target, saved.attribute, now)
        except REFUSALS as error:
            reader.art.report(f"the tween of {saved.attribute!r} cannot go on ({str(error).rstrip('.')})")
            continue
        curve = EASES[saved.ease] if isinstance(saved.ease, str) else _Sampled(tuple(saved.ease))
        tween = Tween(target, saved.attribute, ends[0], ends[1], saved.seconds, curve, now, saved.elapsed)
        tween.pace, tween.real_time = saved.pace, saved.real_time
        yield tween, saved.state
