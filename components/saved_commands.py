"""A user's command buffer, saved as the calls that record it."""

from typing import Any

import numpy as np

from vitrail.components.render_commands import RenderCommands
from vitrail.framework import checks
from vitrail.framework.graphics import requests
from vitrail.framework.graphics.commands import BeginGroup, Clear, DrawMesh, EndGroup
from vitrail.framework.reflection.data import EntityRef, attributes

_SAME_NAMES = {
    requests.UseTarget: ("set_target", attributes("target", "depth", "face")),
    requests.UseViewport: ("set_viewport", lambda request: {"viewport": list(request.fractions)}),
    requests.UseCamera: ("set_camera", lambda request: {"entity": EntityRef(request.entity)}),
    Clear: ("clear", attributes("color", "depth")),
    requests.DrawRenderers: ("draw_renderers", attributes("layers", "queues", "material", "keep_shape")),
    requests.Blit: ("blit", attributes("source", "target", "material")),
    requests.GetTemporary: ("get_temporary", attributes("name", "size", "scale", "format", "mipmaps")),
    requests.GetShadowMap: (
        "get_shadow_map",
        lambda request: {"name": request.name, "light": EntityRef(request.light)},
    ),
    requests.ReleaseTemporary: ("release_temporary", attributes("name")),
    requests.SetGlobal: ("set_global", lambda request: {"name": request.name, "value": request.value}),
    requests.SetGlobalTexture: ("set_global_texture", attributes("name", "texture")),
}
_RARE = "face", "keep_shape", "mipmaps"  # saved only where they are set
_CALLS = ["draw_mesh", "group", *(name for name, _ in _SAME_NAMES.values())]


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
        elif type(command) in _SAME_NAMES:
            call, describe = _SAME_NAMES[type(command)]
            open_groups[-1].append(
                {
                    "call": call,
                    **{name: each for name, each in describe(command).items() if each or name not in _RARE},
                }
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
