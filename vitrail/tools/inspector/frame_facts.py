"""What a frame cost, and the pictures that it drew."""

import numpy as np
from slimgui import imgui

from vitrail.framework.errors import well_formed
from vitrail.framework.graphics.commands import Copy, DrawMesh, DrawScreen, SetTarget
from vitrail.framework.graphics.device import Device
from vitrail.framework.graphics.texture import RenderTexture, Texture
from vitrail.framework.stopwatch import Stopwatch
from vitrail.systems.render.renderer import Frame


def counts(frame: Frame) -> dict[str, int]:
    commands = [command for buffer in frame.all_buffers for command in buffer.recorded]
    meshes = [each for each in commands if isinstance(each, DrawMesh)]
    seen = [each for each in meshes if not each.is_auxiliary]
    return {
        "Cameras": len(frame.buffers),
        "Mesh draws": len(seen),
        "Instances": sum(each.count for each in seen),
        "Triangles": sum(each.count * each.mesh.triangle_count for each in seen),
        "Shadow and helper draws": len(meshes) - len(seen),
        "Screen draws": sum(isinstance(each, DrawScreen) for each in commands),
    }


def show_table(heading: str, rows: dict[str, str]) -> None:
    imgui.separator_text(heading)
    if imgui.begin_table(heading, 2, imgui.TableFlags.ROW_BG):
        imgui.table_setup_column("name", imgui.TableColumnFlags.WIDTH_STRETCH)
        imgui.table_setup_column("value", imgui.TableColumnFlags.WIDTH_FIXED)
        for row in rows.items():
            for cell in row:
                imgui.table_next_column()
                imgui.text(well_formed(cell))
        imgui.end_table()


def times(stopwatch: Stopwatch) -> dict[str, str]:
    """The slowest first."""
    ordered = sorted(stopwatch.seconds.items(), key=lambda each: -each[1])
    return {name.replace(".<locals>", ""): f"{seconds * 1000:.2f} ms" for name, seconds in ordered}


class TargetViewer:
    """Shows one of a frame's render targets, as the frame left it."""

    def __init__(self, device: Device) -> None:
        self._device, self.chosen = device, 0

    def show(self, frame: Frame, textures: dict[int, Texture]) -> None:
        found: dict[tuple[RenderTexture, int], None] = {}
        for command in (each for buffer in frame.all_buffers for each in buffer.recorded):
            if isinstance(command, SetTarget):
                found.update(dict.fromkeys((each, command.layer) for each in command.textures))
            elif isinstance(command, Copy):
                found[command.target, command.to_layer] = None
        labels = [
            f"{texture.name}, {texture.size[0]}×{texture.size[1]}{f', layer {layer}' * bool(texture.layers)}"
            for texture, layer in found
        ]
        imgui.set_next_item_width(-1)
        self.chosen = imgui.combo("##target", min(self.chosen, len(found) - 1), labels)[1]
        texture, layer = list(found)[self.chosen]
        if type(self._device) is Device:
            imgui.text_wrapped('The backend "none" draws no pictures.')
            return
        width = imgui.get_content_region_avail()[0]
        step = max(int(texture.size[0] // (2 * max(width, 1))), 1)
        textures[1] = Texture(np.ascontiguousarray(self._device.read(texture, layer)[::step, ::step, :3]))
        imgui.image(1, (width, width * texture.size[1] / texture.size[0]))
