"""A control for each field of a component or a resource."""

import dataclasses
import enum
import math
import reprlib
import typing
from collections.abc import Callable
from typing import Any

from slimgui import imgui

from vitrail.components.material import Material
from vitrail.framework.checks import internal_members
from vitrail.framework.errors import VitrailError, well_formed
from vitrail.framework.math.color import Color
from vitrail.framework.math.quat import Quat
from vitrail.framework.math.vec3 import Vec3
from vitrail.framework.reflection.fields import FieldDescriptor
from vitrail.framework.reflection.registry import checked, describe

_WIDEST_SLIDER = 1000
_SHORT = reprlib.Repr()
_SHORT.maxother = _SHORT.maxstring = 60


class Editors:
    def __init__(self, may_edit: bool) -> None:
        self.may_edit = may_edit
        self.fault = ""  # why the last edit was refused
        self._angles: tuple[Quat, Any] | None = None  # as they were typed, which a Quat cannot tell

    def show(self, item: Any, replace: Callable[[Any], object]) -> None:
        """`replace` is given the new one, for an item that cannot be changed in place."""
        is_editable = self.may_edit and _is_open(item)
        for name in field_names(item):
            value = getattr(item, name, None)
            is_changed, value = self._control(item, name, value) if is_editable else _text(name, value)
            if is_changed:
                self.edit(item, name, value, replace)

    def edit(self, item: Any, name: str, value: Any, replace: Callable[[Any], object]) -> None:
        try:
            if name in describe(type(item)).bounded:
                checked(type(item), **{name: value})
            if isinstance(item, Material):
                replace(item.replace(**{name: value}))
            elif describe(type(item)).is_frozen:
                replace(dataclasses.replace(item, **{name: value}))
            else:
                setattr(item, name, value)
            self.fault = ""
        except (VitrailError, ValueError, TypeError, AttributeError) as error:
            self.fault = str(error)

    def _control(self, item: Any, name: str, value: Any) -> tuple[bool, Any]:
        bounded = describe(type(item)).bounded.get(name)
        if isinstance(value, str | enum.Enum) and value in (choices := _choices(item, name)):
            labels = [str(getattr(each, "name", each)) for each in choices]
            is_changed, number = imgui.combo(name, choices.index(value), labels)
            return is_changed, choices[number]
        if isinstance(value, bool):
            return imgui.checkbox(name, value)
        if bounded is not None and isinstance(value, int | float) and (slid := _slider(name, value, bounded)):
            return slid
        if isinstance(value, int) and abs(value) < 2**31:
            return imgui.drag_int(name, value, 0.2)
        if isinstance(value, float):
            return imgui.drag_float(name, value, max(min(abs(value), 1e6) * 0.005, 0.005), format="%.4g")
        if isinstance(value, str):
            return imgui.input_text(name, well_formed(value))
        if isinstance(value, Color):
            is_changed, parts = imgui.color_edit4(name, (value.r, value.g, value.b, value.a))
            return is_changed, Color(*(min(max(part, 0), 1) for part in parts))
        if isinstance(value, Quat):
            return self._rotation(name, value)
        if isinstance(value, tuple) and 2 <= len(value) <= 4 and all(type(part) is float for part in value):
            drag = getattr(imgui, f"drag_float{len(value)}")
            is_changed, parts = drag(name, tuple(value), 0.02, format="%.4g")
            return is_changed, Vec3(*parts) if isinstance(value, Vec3) else tuple(parts)
        return _text(name, value)

    def _rotation(self, name: str, value: Quat) -> tuple[bool, Quat]:
        is_known = self._angles is not None and math.dist(self._angles[0], value) < 1e-5
        angles: Any = self._angles[1] if self._angles is not None and is_known else value.to_euler()
        is_changed, angles = imgui.drag_float3(name, tuple(angles), 0.5, format="%.1f°")
        if is_changed:
            value = Quat.euler(*angles)
            self._angles = value, angles
        return is_changed, value


def field_names(item: Any) -> list[str]:
    """A Material has only some of its class's fields, and a plain object has whatever it was given."""
    descriptor = describe(type(item))
    names = descriptor.public or [name for name in descriptor.attributes(item) if name[0] != "_"]
    hidden = internal_members(descriptor.type) | {"shading"}
    return [name for name in names if hasattr(item, name) and name not in hidden]


def _slider(name: str, value: float, field: FieldDescriptor) -> tuple[bool, Any] | None:
    """None if the value is out of bounds, or one pixel of a slider would pass over all the useful values."""
    low, high = field.clamp(-(2**30)), field.clamp(2**30)
    if high - low > _WIDEST_SLIDER or not field.holds(value):
        return None
    if field.is_whole:
        return imgui.slider_int(name, int(value), int(low), int(high))
    is_changed, value = imgui.slider_float(name, value, low, high, format="%.4g")
    # It works in single precision, so either end of it may lie just outside the range.
    return is_changed, field.clamp(value) if math.isclose(value, field.clamp(value), rel_tol=1e-3) else value


def _text(name: str, value: Any) -> tuple[bool, Any]:
    imgui.label_text(name, _SHORT.repr(value))
    return False, value


def _is_open(item: Any) -> bool:
    """A Collider and the like are made by factories, and cannot be made again from their fields."""
    return not describe(type(item)).is_frozen or bool(item.__dataclass_params__.init)


def _choices(item: Any, name: str) -> list[Any]:
    if isinstance(value := getattr(item, name, None), enum.Enum):
        return list(type(value))
    if (column := describe(type(item)).columns.get(name)) is not None:
        return list(getattr(column, "choices", ()))
    hint = getattr(describe(type(item)).fields.get(name), "hint", None)
    hint = typing.get_args(hint)[0] if typing.get_origin(hint) is typing.Annotated else hint
    return list(typing.get_args(hint)) if typing.get_origin(hint) is typing.Literal else []
