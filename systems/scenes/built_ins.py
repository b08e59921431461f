"""Vitrail's own components and resources. For a Columnar, `describe` adds to its public fields."""

from dataclasses import replace
from typing import Any

import numpy as np

from vitrail.components import controllers, effects, widgets
from vitrail.components.animator import NO_CLIP, Animator
from vitrail.components.camera import Camera
from vitrail.components.character import Character
from vitrail.components.environment import Environment
from vitrail.components.joint import Joint
from vitrail.components.layers import ALL_LAYERS
from vitrail.components.levels_of_detail import LevelsOfDetail
from vitrail.components.light import Light
from vitrail.components.listener import Listener
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.morph import Morph
from vitrail.components.origin import Origin
from vitrail.components.particles import Emitter
from vitrail.components.rigid_body import RigidBody
from vitrail.components.skin import Skin
from vitrail.components.sprite import Flipbook, Sprite, WorldLabel
from vitrail.components.text import Text
from vitrail.components.transform import Transform
from vitrail.components.ui import UI, Theme
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.name import Name
from vitrail.framework.graphics.geometry import MAX_MORPHS
from vitrail.framework.math.vec3 import vector
from vitrail.systems.animation import rest_pose
from vitrail.systems.models.model import Model
from vitrail.systems.scenes.arrays import tidy
from vitrail.systems.scenes.assets import ASSETS
from vitrail.systems.scenes.buffers import BUFFER, attach, describe_attached
from vitrail.systems.scenes.kind import Kind, Link, attributes, by_fields, exact_quat, plain, public_fields

_FADING = "former_time", "former_speed", "former_loop", "fade", "fade_left"
_PUSHES = "force", "torque", "impulse", "twist"


def _columnar(kind: Any, describe: Any = lambda _: {}, make: Any = None, more: tuple[str, ...] = ()) -> Kind:
    fields = *kind._public, *more
    return Kind(kind, describe, make or (lambda **given: kind(**given)), "component", fields)


def _private(handle: Any, names: tuple[str, ...]) -> dict[str, Any]:
    """Those that are not at their defaults."""
    values = {name: getattr(handle, f"_{name}") for name in names}
    return {name: plain(value) for name, value in values.items() if value != handle._defaults[f"_{name}"]}


def _with(handle: Any, given: dict[str, Any], private: tuple[str, ...] = ()) -> Any:
    for name, value in given.items():
        setattr(handle, f"_{name}" if name in private else name, value)
    return handle


def _transform(**given: Any) -> Transform:
    transform = Transform(**given)
    if "rotation" in given:
        transform.rotation = exact_quat(given["rotation"], in_column=True)
    return transform


def _describe_body(body: RigidBody) -> dict[str, Any]:
    speeds = {"velocity": body.velocity, "angular_velocity": body.angular_velocity}
    return {
        name: tidy(np.array(value, np.float32)) for name, value in speeds.items() if any(value)
    } | _private(body, _PUSHES)


def _describe_character(character: Character) -> dict[str, Any]:
    ground = {"ground": Link(character.ground, weak=True)} if character.ground else {}
    return ground | _private(character, ("platform_velocity",))


def _describe_animator(animator: Animator) -> dict[str, Any]:
    names = {number: list(each) for each, number in animator._repertoire._numbers.items()}
    playing = {"clip": animator._clip, "former": animator._former}
    chosen = {key: names[number] for key, number in playing.items() if number != NO_CLIP}
    rest = [
        [name, target, tidy(np.array(values, np.float32))] for (name, target), values in rest_pose(animator)
    ]
    return {"clips": list(animator.clips), **chosen, **_private(animator, _FADING), "rest": rest}


def _animator(clips: Any, clip: Any = None, former: Any = None, rest: Any = (), **given: Any) -> Any:
    animator = Animator(clips)
    animator._rest = tuple(
        ((str(name), str(target)), checks.numbers("A rest pose", values, len(values)))
        for name, target, values in rest
    )
    animator._clip, animator._former = (
        animator._repertoire.number(tuple(checks.instance("A clip's names", names, list)))
        if names
        else NO_CLIP
        for names in (clip, former)
    )
    return _with(animator, given, _FADING)


def _morph(weights: Any) -> Morph:
    checks.integer("The number of weights", len(checks.instance("weights", weights, list)), 1, MAX_MORPHS)
    morph = object.__new__(Morph)
    names = tuple(checks.instance("A morph's name", name, str) for name, _ in weights)
    Columnar.__init__(morph, _names=names)
    for name, weight in weights:
        morph[name] = weight
    return morph


def _describe_joint(joint: Joint) -> dict[str, Any]:
    own = {"fixed": (), "ball": ("anchor",), "hinge": ("anchor", "axis", "limits", "motor")}[joint.kind]
    other = None if joint.other is None else Link(joint.other)
    return {"kind": joint.kind, "other": other, **attributes(*own)(joint), "rest": plain(joint._rest)}


def _joint(kind: Any, rest: Any = None, **given: Any) -> Joint:
    joint: Joint = getattr(Joint, checks.option("kind", kind, ("fixed", "hinge", "ball")))(**given)
    if rest is None:
        return joint
    numbers = checks.numbers("rest", rest, 7)
    return joint._resting_at((*numbers[:3], *exact_quat(numbers[3:])))


def _describe_camera(camera: Camera) -> dict[str, Any]:
    fields = attributes(*public_fields(Camera))(camera)
    if camera.layers == ALL_LAYERS:
        del fields["layers"]
    return fields | describe_attached(camera._buffers)


def _describe_follower(follower: controllers.FollowController) -> dict[str, Any]:
    fields = attributes(*public_fields(controllers.FollowController))(follower)
    if follower.layers == ALL_LAYERS:
        del fields["layers"]
    return fields | {
        "target": Link(follower.target),
        "aim": plain(follower._aim),
        "reach": float(follower._reach),
    }


def _follower(aim: Any = None, reach: float = 1.0, **given: Any) -> controllers.FollowController:
    follower = controllers.FollowController(**given)
    follower._aim = None if aim is None else vector("aim", aim)
    follower._reach = checks.number("reach", reach, 0, 1)
    return follower


def _group(kind: Any) -> Kind:
    return replace(by_fields(kind, "part"), make=lambda children=(), **given: kind(*children, **given))


_COMPONENTS = [
    _columnar(Transform, make=_transform),
    *map(_columnar, (MeshRenderer, Sprite, Flipbook, WorldLabel)),
    _columnar(
        Light,
        lambda light: describe_attached(light._buffers),
        lambda command_buffers=(), **given: attach(Light(**given), command_buffers),
    ),
    _columnar(
        RigidBody,
        _describe_body,
        lambda **given: _with(RigidBody(), given, _PUSHES),
        ("velocity", "angular_velocity", *_PUSHES),
    ),
    _columnar(
        Character,
        _describe_character,
        lambda **given: _with(Character(), given, ("ground", "platform_velocity")),
        ("ground", "platform_velocity"),
    ),
    _columnar(
        Emitter,
        lambda each: _private(each, ("owed",)),
        lambda owed=0, **given: _with(Emitter(**given), {"_owed": checks.number("owed", owed, -1, 1e12)}),
    ),
    _columnar(Animator, _describe_animator, _animator, _FADING),
    _columnar(Morph, lambda morph: {"weights": [[name, morph[name]] for name in morph.names]}, _morph),
    _columnar(
        Skin,
        lambda skin: {"joints": list(map(Link, skin.joints.tolist())), "inverse_binds": skin.inverse_binds},
        lambda joints, inverse_binds: Skin(joints, inverse_binds),
    ),
    Kind(Joint, _describe_joint, _joint, "component", ("other", "anchor", "axis", "limits", "motor")),
    Kind(
        Camera,
        _describe_camera,
        lambda command_buffers=(), **given: attach(Camera(**given), command_buffers),
        "component",
        public_fields(Camera),
    ),
    replace(by_fields(controllers.FollowController), describe=_describe_follower, make=_follower),
    replace(by_fields(Origin), make=lambda model: Origin(checks.instance("model", model, Model))),
    Kind(
        LevelsOfDetail,
        lambda each: {"meshes": plain(each._levels)},
        lambda meshes: LevelsOfDetail(dict(checks.instance("meshes", meshes, list))),
        "component",
    ),
    Kind(Listener, lambda _: {}, lambda: Listener(), "component"),
    *map(
        by_fields, (controllers.OrbitController, controllers.FlyController, controllers.FirstPersonController)
    ),
    *map(by_fields, (Name, Text, UI, Theme, Environment)),
]
_EFFECTS = [
    *(by_fields(each, "value") for each in (effects.Fog, effects.AmbientOcclusion, effects.Reflections)),
    *(by_fields(each, "value") for each in (effects.Exposure, effects.Bloom, effects.ToneMap, effects.FXAA)),
    *(by_fields(each, "value") for each in (effects.ColorGrade, effects.Vignette)),
    replace(
        by_fields(effects.CustomEffect, "value"),
        describe=lambda each: {"shader": each.shader, "params": dict(each.params)},
    ),
]
_WIDGETS = [
    *map(_group, (widgets.Column, widgets.Panel, widgets.Row)),
    *(
        by_fields(getattr(widgets, name), "part")
        for name in ("Widget", "Label", "Picture", "Bar", "Button", "Checkbox", "Slider", "TextField")
    ),
]
KINDS: dict[type, Kind] = {each.type: each for each in (*ASSETS, BUFFER, *_COMPONENTS, *_EFFECTS, *_WIDGETS)}
NAMED: dict[str, Kind] = {kind.__name__: each for kind, each in KINDS.items()}
