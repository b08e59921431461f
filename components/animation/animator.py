"""Plays clips on an entity and its descendants."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from vitrail.components.animation.layers import (
    CHOICES,
    CLOCKS,
    MAX_LAYERS,
    AnimationLayer,
    ChoicesField,
    ClocksField,
    LayerSetup,
    Setup,
    shared,
)
from vitrail.components.animation.playhead import NO_CLIP, Playhead, loaded_number
from vitrail.framework import checks
from vitrail.framework.animation.clip import Clip
from vitrail.framework.animation.clip_set import ClipSet
from vitrail.framework.animation.joint_names import match_names
from vitrail.framework.ecs.columnar import Columnar, handle_with, with_values
from vitrail.framework.ecs.fields import BoolField, FloatField, IntField, ObjectField
from vitrail.framework.errors import ArgumentError
from vitrail.framework.reflection.data import field_data, tidy
from vitrail.framework.reflection.registry import register_type


@register_type(role="runtime")
@dataclass(frozen=True)
class ClipFinished:
    """The event of a clip that does not loop reaching its end. `layer` is None for the Animator's own."""

    entity: int
    clip: str
    layer: str | None = None


@register_type(role="runtime")
@dataclass(frozen=True)
class ClipEvent:
    """The event of a clip passing the mark that has this `name`."""

    entity: int
    clip: str
    name: str
    layer: str | None = None


@register_type(name="Animator", role="component")
class Animator(Columnar, Playhead):
    """Moves the entities that its clips' tracks name, found among its own entity and those below it.

    `time`, in seconds into the clip, `speed` and `loop` may be set at any moment. Clearing `playing`
    holds the pose. Animation runs between the stages "update" and "late".
    """

    time: FloatField = FloatField(0.0, -1e12, 1e12)
    speed: FloatField = FloatField(1.0, -1e6, 1e6)
    loop: BoolField = BoolField(True)
    playing: BoolField = BoolField(False)
    at_x: FloatField = FloatField(0.0, -1e12, 1e12)  # where a blend is
    at_y: FloatField = FloatField(0.0, -1e12, 1e12)
    _clip_set = ObjectField(ClipSet, ClipSet(()))
    _clip = IntField(NO_CLIP)
    # The clip being faded out. With none, a fade starts from the pose as it stands.
    _former = IntField(NO_CLIP)
    _former_time = FloatField(0.0).flagged(saved=True)
    _former_speed = FloatField(0.0).flagged(saved=True)
    _former_loop = BoolField(True).flagged(saved=True)
    _fade = FloatField(0.0).flagged(saved=True)
    _fade_left = FloatField(0.0).flagged(saved=True)
    _former_at_x = FloatField(0.0).flagged(saved=True)
    _former_at_y = FloatField(0.0).flagged(saved=True)
    # From a saved scene, whose Transforms are in the middle of a clip: ((field, target), values) for each.
    _rest: ObjectField[tuple[Any, ...]] = ObjectField(tuple, ())
    _setup = ObjectField(Setup, shared(Setup()))
    _layer_choices = ChoicesField(tuple(CHOICES.values()) * MAX_LAYERS).flagged(sent="whole")
    _layer_clocks = ClocksField(tuple(CLOCKS.values()) * MAX_LAYERS).flagged(sent=True)
    _has_many = False
    _internal = "clip_set layer_setups rename_joints"

    @checks.keywords
    def __init__(self, clips: Iterable[Clip], *, root_motion: str | None = None) -> None:
        """With `root_motion`, that joint's level travel moves the entity or its Character instead."""
        listed = (checks.instance("A clip", each, Clip) for each in checks.instance("clips", clips, Iterable))
        super().__init__(_clip_set=ClipSet.of(tuple(listed)))
        self.root_motion = root_motion

    @property
    def clips(self) -> tuple[Clip, ...]:
        return self._clip_set.clips

    @property
    def clip_set(self) -> ClipSet:
        return self._clip_set

    @property
    def layer_setups(self) -> tuple[LayerSetup, ...]:
        return self._setup.layers

    @property
    def root_motion(self) -> str | None:
        return self._setup.root

    @root_motion.setter
    def root_motion(self, joint: str | None) -> None:
        positioned = self._clip_set.positioned
        if joint is not None and not (isinstance(joint, str) and match_names([joint], positioned)):
            checks.option("The joint for root_motion", joint, positioned)
        self._setup = shared(self._setup._replace(root=joint))

    @checks.keywords
    def layer(
        self,
        name: str,
        mask: str | Iterable[str] | None = None,
        weight: float | None = None,
        additive: bool | None = None,
    ) -> AnimationLayer:
        """The layer with this name, which is made if it is new. What is left as None stays as it is.

        `mask` names joints, each with all below it. An `additive` layer adds its clip's motion to the pose.
        """
        layers = {each.name: each for each in self._setup.layers}
        if checks.instance("A layer's name", name, str) not in layers and len(layers) == MAX_LAYERS:
            raise ArgumentError(
                f"An Animator may have {MAX_LAYERS} layers, and this has {', '.join(layers)}."
            )
        setup = layers.setdefault(name, LayerSetup(name))
        if mask is not None:
            given = [mask] if isinstance(mask, str) else checks.instance("mask", mask, Iterable)
            joints = sorted(checks.instance("A joint's name", each, str) for each in given)
            layers[name] = setup = setup._replace(mask=tuple(joints))
        if additive is not None:
            layers[name] = setup._replace(additive=checks.flag("additive", additive))
        layer = AnimationLayer(self, list(layers).index(name))
        if weight is not None:
            layer.weight = weight
        if (setups := tuple(layers.values())) != self._setup.layers:
            self._setup = shared(self._setup._replace(layers=setups))
        return layer

    def rename_joints(self, names: dict[str, str]) -> None:
        """Follow a new export of its model, in the rest pose and the masks."""
        self._rest = tuple(((field, names.get(joint, joint)), pose) for (field, joint), pose in self._rest)
        for name, mask, _ in self._setup.layers:
            if mask:
                self.layer(name, [names.get(each, each) for each in mask])

    def _can_fade_out(self) -> bool:
        return self.playing and not self._fade_left

    def _save_(self) -> dict[str, Any]:
        rest = [[name, target, tidy(np.array(values, np.float32))] for (name, target), values in self._rest]
        data = field_data(self) | {"clips": list(self.clips), **self._saved_clips(), "rest": rest}
        data["layers"] = [AnimationLayer(self, number).saved() for number in range(len(self._setup.layers))]
        return {key: value for key, value in data.items() if value or key not in ("layers", "root_motion")}

    @classmethod
    def _load_(
        cls,
        clips: Any,
        clip: Any = None,
        former: Any = None,
        rest: Any = (),
        layers: Any = (),
        **options: Any,
    ) -> Self:
        clip_set = ClipSet.of(cls(clips).clips)
        numbers = (loaded_number(clip_set, each) for each in (clip, former))
        pose = tuple(
            ((str(name), str(target)), checks.numbers("A rest pose", each, len(each)))
            for name, target, each in rest
        )
        hidden = dict(zip(("_clip", "_former"), numbers, strict=True), _clip_set=clip_set, _rest=pose)
        animator = with_values(handle_with(cls, hidden), options)
        for each in map(dict, layers):
            layer = animator.layer(each.pop("name"), each.pop("mask", None), None, each.pop("additive", None))
            layer.restore(**each)
        return animator
