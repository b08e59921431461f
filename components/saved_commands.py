"""A user's command buffer, saved as the calls that record it."""

from typing import Any

import numpy as np

from vitrail.components.render_commands import RenderCommands
from vitrail.framework import checks
from vitrail.framework.graphics.commands import BeginGroup, Clear, DrawMesh, EndGroup
from vitrail.framework.graphics.requests import Request
from vitrail.framework.reflection.data import EntityRef, plain

_RARE = "face", "keep_shape", "mipmaps"  # saved only where they are set
_CALLS = [name for name in vars(RenderCommands) if name[0] != "_" and name != "where"]


def _saved(name: str, value: Any) -> Any:
    if name in ("entity", "light"):
        return EntityRef(value)
    return value if name == "value" else plain(value)  # a global keeps its tag, as only a Color is decoded


def _draw(draw: DrawMesh) -> dict[str, Any]:
    last_rows = np.broadcast_to(np.array([0, 0, 0, 1], np.float32), (draw.count, 1, 4))
    assert draw.instances.table is not None
    packed = draw.instances.table.pages[0].properties
    properties = {}
    if packed is not None:
        for slot, (name, field) in enumerate(draw.material.shader.properties.items()):
            properties[name] = packed[:, slot, slice(*field.shape) if field.shape else 0].astype(field.dtype)
    return {
        "mesh": draw.mesh,
        "material": draw.material,
        "transform": np.concatenate([draw.matrices, last_rows], axis=1),
        "color": draw.colors,
        "properties": properties,
    }


def as_calls(commands: list[Any]) -> list[Any]:
    open_groups: list[list[Any]] = [[]]
    for command in commands:
        if isinstance(command, BeginGroup):
            inside: list[Any] = []
            open_groups[-1].append({"call": "group", "name": command.name, "commands": inside})
            open_groups.append(inside)
        elif isinstance(command, EndGroup):
            open_groups.pop()
        elif isinstance(command, DrawMesh):
            open_groups[-1].append({"call": "draw_mesh", **_draw(command)})
        elif isinstance(command, Clear):
            open_groups[-1].append({"call": "clear", "color": plain(command.color), "depth": command.depth})
        elif isinstance(command, Request):
            given = {name: each for name, each in command.arguments.items() if each or name not in _RARE}
            open_groups[-1].append(
                {"call": command.call} | {name: _saved(name, given[name]) for name in given}
            )
        else:
            raise ValueError("a frame's own buffer cannot be saved")
    return open_groups[0]


def record_calls(buffer: RenderCommands, commands: Any) -> None:
    for command in commands:
        given = dict(checks.instance("Each command", command, dict))
        call = checks.option("call", given.pop("call", None), _CALLS)
        if call == "group":
            checks.known_keywords("A group", given, ["name", "commands"])
            with buffer.group(given.get("name", "")):
                record_calls(buffer, given.get("commands", ()))
        else:
            getattr(buffer, call)(**given)
