"""Draws the UI over the finished cameras."""

from functools import partial
from typing import Any

from vitrail.framework.graphics.atlas import Atlas
from vitrail.framework.graphics.commands import Command, DrawScreen, SetTarget
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.state import OVER, BoundProgram, State
from vitrail.framework.graphics.texture import RenderTexture, Sampled
from vitrail.framework.math.color import linear_color
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.record.programs import SHADERS, atlas_keywords
from vitrail.systems.ui.boxes import Box
from vitrail.systems.ui.layers import Layer, ui_layers


def draw_ui(encoder: Encoder, screen: RenderTexture) -> None:
    for layer in ui_layers(encoder.state.world):
        encoder.replay(encoder.state.cache.get((layer, screen), partial(_layer_commands, layer, screen)))


def _layer_commands(layer: Layer, screen: RenderTexture) -> list[Command]:
    return [command for box in layer.boxes for command in _commands(box, screen)]


def _commands(box: Box, screen: RenderTexture) -> list[Command]:
    visible = box.rect.within(box.clip or box.rect).within(Rect(0, 0, *screen.size))
    if min(visible.size) <= 0:
        return []
    values = {
        "u_box": box.rect,
        "u_color": linear_color(box.color),
        "u_edge_color": linear_color(box.edge_color),
    }
    values |= {"u_shape": (min(box.radius, min(box.rect.size) / 2), box.edge, box.blur)}
    inputs: dict[str, Any] = {**values, "source": box.mask}
    keywords = {"VT_MASK"} if box.mask else {"VT_PICTURE"} if box.picture else set()
    if isinstance(image := box.picture, Atlas):
        if image._mesh._geometry.atlas is not None:
            keywords |= atlas_keywords(image._sampler)
        source = Sampled(image.texture, image._sampler, "premultiplied")
        inputs |= {"source": source, "u_crop": tuple(image._uvs[box.frame].tolist())}
    elif image is not None:
        inputs["source"] = Sampled(image, Sampler(wrap="clamp"), "premultiplied")
    program = BoundProgram(SHADERS / "box.glsl", frozenset(keywords), inputs, State(blend=OVER))
    return [SetTarget((screen,), None, visible), DrawScreen(box.what, program)]
