"""Keeps a scene loadable when the files that it names have changed or gone.

What is missing gets a stand-in, which is saved again as what it stands for. So a file that is away for one
session costs the player's save nothing.
"""

import contextlib
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from vitrail.components.animation.animator import Animator
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.skin import Skin
from vitrail.components.ui.theme import NineSlice
from vitrail.framework.animation.clip import Clip
from vitrail.framework.audio.sound import Sound
from vitrail.framework.errors import ArgumentError, AssetError, ShaderError
from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.mesh import Mesh, joints_named
from vitrail.framework.graphics.shader import Shader
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.loading import origin_of, saved_part
from vitrail.framework.reflection.registry import describe
from vitrail.framework.text.font_files import MissingFont, font_file

Values: TypeAlias = dict[str, Any]

_stand_ins: dict[int, tuple[weakref.ref[Any], Values]] = {}  # by id, since some assets compare by value


def saved_in_place_of(asset: Any) -> Values | None:
    """What the file had, if this is a stand-in."""
    return _stand_ins[id(asset)][1] if id(asset) in _stand_ins else None


class Art:
    """For one file. `assets` has those that were read, by name, and `asset` reads one."""

    def __init__(self, outlines: Values, assets: Values, asset: Callable[[str], Any]) -> None:
        self._outlines, self._assets, self._asset = outlines, assets, asset
        self._fits: dict[Any, Any] = {}
        self.reports: dict[str, bool] = {}  # and whether each has been passed on

    def report(self, message: str) -> None:
        self.reports.setdefault(message, False)

    def fits(self) -> list[Any]:
        """For each Model that was read, how the one that was saved fits it."""
        return [self._fit(each) for each in list(self._assets.values()) if _is_model(type(each))]

    def _fit(self, model: Any) -> Any:
        if model not in self._fits:
            name = next((name for name, each in self._assets.items() if each is model), "")
            self._fits[model] = model._fit_(self._outlines.get(name), self._asset, self.report)
        return self._fits[model]

    def make(self, kind: type, values: Values, make: Callable[[Values], Any]) -> Any:
        """An instance of a built-in class, from as much of what was saved as still fits."""
        if kind in (Mesh, Texture, Clip) and _is_model(type(values.get("model"))):
            return self._part(kind, values)
        if isinstance(values.get("file"), Path):
            return self._from_file(kind, values, make)
        if kind is Animator:
            for fit in self.fits():
                values = fit.animator(values)
        if values.get("font"):
            values = values | {"font": self._font(values["font"])}
        try:
            return make(values)
        except (ArgumentError, ShaderError) as error:
            if kind is Atlas and _is_art(values.get("texture")):
                return self._cut_atlas(values, make)
            if kind is NineSlice and _is_art(getattr(picture := values.get("texture"), "texture", picture)):
                self.report("a NineSlice has lost its border, for which its picture is too small")
                return _remembering(make(values | {"border": 0}), values)
            if describe(kind).name in ("Material", "CustomEffect") and _is_art(values.get("shader")):
                self.report(f"a {kind.__name__} no longer suits its shader ({str(error).rstrip('.')})")
                return _with_what_suits(values, make)
            raise

    def check_skin(self, components: list[Any]) -> None:
        """A Skin must have every joint that its entity's mesh names. A model's own is given them later."""
        held = {type(each): each for each in components}
        if Skin in held and MeshRenderer in held:
            mesh, count = held[MeshRenderer].mesh, len(held[Skin].joints)
            if joints_named(mesh) > count and not saved_part(mesh):
                raise ValueError(f"Skin: it has {count} joints, and its mesh names {joints_named(mesh)}")

    def _part(self, kind: type, values: Values) -> Any:
        fit, name = self._fit(values["model"]), str(values.get("part"))
        if (part := fit.part(kind, name)) is None:
            part = _stand_in(kind, name.removeprefix("clip "), values)
            fit.note_stand_in(part, name)
        return part

    def _from_file(self, kind: Any, values: Values, make: Callable[[Values], Any]) -> Any:
        try:
            return make(values)
        except (AssetError, ShaderError) as error:
            self.report(str(error).rstrip("."))
            return _stand_in(kind, values["file"].name, values)

    def _font(self, given: Any) -> Any:
        if isinstance(given, list):
            return list(map(self._font, given))
        try:
            return font_file("font", given) if isinstance(given, Path) else given
        except AssetError as error:
            self.report(str(error).rstrip("."))
            return MissingFont(given)

    def _cut_atlas(self, values: Values, make: Callable[[Values], Any]) -> Any:
        """Its picture is too small for it. It keeps the number of its frames, which sprites count on."""
        size, frames = values["texture"].size, values.get("frames")
        if frames is None:
            frames = np.ones((min(int(np.prod(values.get("grid") or 1)), 1 << 17), 4))
        corners = np.clip(np.asarray(frames)[:, :2], 0, np.subtract(size, 1))
        frames = np.hstack([corners, np.clip(np.asarray(frames)[:, 2:], 1, size - corners)])
        atlas = _remembering(make(values | {"grid": None, "frames": frames}), values)
        if saved_in_place_of(values["texture"]) is None:
            self.report(f"{values['texture'].name} has become too small for the frames of its Atlas")
        return atlas


def _is_model(kind: type) -> bool:
    return hasattr(kind, "_fit_")


def _is_art(asset: Any) -> bool:
    if isinstance(asset, Texture):
        return bool(origin_of(asset) or saved_in_place_of(asset) or saved_part(asset))
    return isinstance(asset, Shader) and "file" in asset._save_()


def _with_what_suits(values: Values, make: Callable[[Values], Any]) -> Any:
    """With those of its parameters that the shader still takes, or else with a stand-in for the shader."""
    suiting: Values = values | {"params": {}}
    try:
        best = make(suiting)
    except (ArgumentError, ShaderError):
        return make(values | {"shader": _stand_in(Shader, "", values["shader"]._save_())})
    for name, each in values.get("params", {}).items():
        trial = suiting | {"params": suiting["params"] | {name: each}}
        with contextlib.suppress(ArgumentError, ShaderError):
            best, suiting = make(trial), trial
    return best


def _stand_in(kind: Any, name: str, values: Values) -> Any:
    made: Any
    if kind is Texture:  # a picture of data is most often a normal map, which this leaves flat
        srgb = values.get("srgb", not str(values.get("part")).startswith("normal"))
        made = Texture([[(255, 255, 255) if srgb else (128, 128, 255)]], srgb=srgb, name=name)
    elif kind is Mesh:
        made = Mesh(np.zeros((3, 3)), name=name)
    elif kind is Sound:
        made = Sound([0.0], name=name)
    else:
        made = Clip(name, ()) if kind is Clip else kind._stand_in_(values["file"])
    return _remembering(made, values)


def _remembering(asset: Any, values: Values) -> Any:
    key = id(asset)
    _stand_ins[key] = weakref.ref(asset, lambda _: _stand_ins.pop(key, None)), values
    return asset
