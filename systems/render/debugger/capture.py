"""Runs a recorded frame again, one command at a time, to see what each took and what it drew."""

import io
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from vitrail.components.material_options import DEFAULTS
from vitrail.framework.graphics.commands import (
    BeginGroup,
    Clear,
    Command,
    Copy,
    DrawMesh,
    DrawScreen,
    EndGroup,
    SetTarget,
)
from vitrail.framework.graphics.device import Device
from vitrail.systems.render.renderer import Frame

MAX_PICTURES = 500  # of a frame with more steps, pictures are taken at even intervals
_LONGEST_SIDE = 800


@dataclass(eq=False)
class CommandNode:
    """A buffer, a group or a command."""

    title: str
    command: Any = None
    canvas: tuple[Any, int] | None = None  # the texture and the layer that it draws on
    children: list["CommandNode"] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    picture: bytes | None = None  # PNG


def capture(frame: Frame, device: Device, with_pictures: bool) -> list[CommandNode]:
    trees = [_tree(buffer.name, buffer.recorded) for buffer in frame.all_buffers]
    # Reading pictures back would spoil the times, so the frame runs twice.
    for _, nodes in trees:
        device.execute(_timed(nodes, device))
    if with_pictures:
        drawing = [node for _, nodes in trees for node in nodes if node.canvas is not None]
        chosen = set(drawing[:: -(len(drawing) // MAX_PICTURES + 1)])
        for _, nodes in trees:
            device.execute(_photographed(nodes, device, chosen))
    for root, _ in trees:
        _sum_up(root)
    return [root for root, _ in trees]


def _tree(name: str, commands: list[Command]) -> tuple[CommandNode, list[CommandNode]]:
    """A buffer's node, and one for each of its commands."""
    open_groups, nodes = [CommandNode(name)], []
    target: SetTarget | None = None
    previous: DrawMesh | None = None
    for command in commands:
        node = CommandNode(command.name if isinstance(command, BeginGroup) else str(command), command)
        nodes.append(node)
        if isinstance(command, EndGroup):
            open_groups.pop()
        else:
            open_groups[-1].children.append(node)
        if isinstance(command, BeginGroup):
            open_groups.append(node)
        if isinstance(command, SetTarget):
            target = command
        if isinstance(command, Copy):
            node.canvas = command.target, command.to_layer
        if isinstance(command, Clear | DrawMesh | DrawScreen) and target is not None:
            node.canvas = target.textures[0], target.layer
        if isinstance(command, DrawMesh):
            node.facts = {
                "Instances": f"{command.count:,}",
                "Mesh": repr(command.mesh),
                "Material": repr(command.material),
                "Queue": str(command.material.queue),
                "Not batched because": why_not_batched(previous, command),
            }
        if isinstance(command, DrawMesh | DrawScreen) and command.program is not None:
            program = command.program
            node.facts |= {"State": str(program.state), "Target": str(target).removeprefix("set target ")}
            node.facts["Shader"] = program.template.name if program.shader is None else program.shader.name
            node.facts["Keywords"] = ", ".join(sorted(program.keywords)) or "none"
        previous = command if isinstance(command, DrawMesh) else None
    return open_groups[0], nodes


def why_not_batched(previous: DrawMesh | None, draw: DrawMesh) -> str:
    if previous is None:
        return "it is the first draw since the pass, target or view changed"
    reasons = []
    if draw.mesh is not previous.mesh:
        reasons.append("its mesh is another")
    if draw.material != previous.material:
        ours, theirs = vars(draw.material), vars(previous.material)
        differing = [name for name in DEFAULTS[draw.material.shading] if ours[name] != theirs.get(name)]
        differing += ["shading"] * (draw.material.shading != previous.material.shading)
        reasons.append(f"its material differs in {', '.join(differing)}")
    if draw.mirrored != previous.mirrored:
        reasons.append("one of the two is mirrored by a negative scale")
    if draw.receive_shadows != previous.receive_shadows:
        reasons.append("receive_shadows differs")
    return "; ".join(reasons) or "it comes from a separate command"


def _timed(nodes: list[CommandNode], device: Device) -> Iterator[Command]:
    device.finish()
    for node in nodes:
        start = time.perf_counter()
        yield node.command
        device.finish()
        node.seconds = time.perf_counter() - start


def _photographed(nodes: list[CommandNode], device: Device, chosen: set[CommandNode]) -> Iterator[Command]:
    for node in nodes:
        yield node.command
        if node.canvas is not None and node in chosen:
            image = Image.fromarray(device.read(*node.canvas)).convert("RGB")
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            image.save(png := io.BytesIO(), "PNG", compress_level=3)
            node.picture = png.getvalue()


def _sum_up(node: CommandNode) -> None:
    """A group takes as long as its parts, and leaves the picture that the last of them did."""
    for child in node.children:
        _sum_up(child)
        node.seconds += child.seconds
        node.picture = child.picture or node.picture
