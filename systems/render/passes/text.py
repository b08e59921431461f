"""Draws screen-space text over the finished cameras."""

from itertools import compress
from typing import Any, cast

import numpy as np

from vitrail.components.environment import Screen
from vitrail.components.text import Text, anchor_shares
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.commands import Command, DrawScreen, SetTarget
from vitrail.framework.graphics.sampler import Sampler
from vitrail.framework.graphics.state import OVER, BoundProgram, State
from vitrail.framework.graphics.texture import RenderTexture, Sampled, Texture
from vitrail.framework.math.color import linear_color
from vitrail.framework.math.rect import Rect
from vitrail.framework.settings import values_of
from vitrail.framework.text.font_files import Fonts
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.record.programs import SHADERS


def draw_texts(encoder: Encoder, screen: RenderTexture) -> None:
    found = sorted(encoder.state.world.query(Text), key=lambda each: each[0])
    if (hidden := encoder.state.scene.hidden) is not None:
        found = [*compress(found, ~hidden.has(np.array([entity for entity, _ in found])))]
    for _, (text,) in found:
        if text.text.strip():
            draw_text(encoder, screen, text)


def draw_text(encoder: Encoder, screen: RenderTexture, text: Text) -> None:
    ratio, cache = encoder.state.world.resources[Screen].pixel_ratio, encoder.state.cache
    # The mask has an entry of its own, so that text that moves or fades is not rasterised again.
    key = text.text, text.size * ratio, text.anchor, text.font, text.weight
    masks = cache.get(key, lambda: _mask(encoder.state.world, text, ratio))
    commands = cache.get((values_of(text), masks, screen), lambda: _commands(text, *masks, screen, ratio))
    encoder.replay(commands)


def _mask(world: World, text: Text, ratio: float) -> tuple[Texture, Texture | None]:
    from vitrail.framework.text.layout import MissingGlyphs, lay_out_plain
    from vitrail.framework.text.masks import text_mask
    from vitrail.framework.text.shaping import TextStyle

    align: Any = ("left", "center", "right")[round(2 * anchor_shares(text.anchor)[0])]
    style = TextStyle(text.size * ratio, cast(Fonts, text.font), weight=text.weight)
    layout = resource_or_new(world.resources, MissingGlyphs).check(lay_out_plain(text.text, style, align))
    return text_mask(layout, round(0.4 * text.size * ratio))


def _commands(
    text: Text, mask: Texture, emoji: Texture | None, screen: RenderTexture, ratio: float
) -> list[Command]:
    across, down = anchor_shares(text.anchor)
    # On whole pixels, so that the glyphs stay as sharp as they were drawn.
    x = round((screen.size[0] - mask.size[0]) * across) + round(text.offset[0] * ratio)
    y = round((screen.size[1] - mask.size[1]) * down) + round(text.offset[1] * ratio)
    if not (-mask.size[0] < x < screen.size[0] and -mask.size[1] < y < screen.size[1]):
        return []
    values: dict[str, Any] = {
        "source": mask,
        "u_color": linear_color(text.color),
        "u_background": linear_color(text.background),
    }
    if emoji is not None:
        values["u_emoji"] = Sampled(emoji, Sampler(wrap="clamp", mipmaps=False), "premultiplied")
    keywords = frozenset(() if emoji is None else ["VT_EMOJI"])
    program = BoundProgram(SHADERS / "text.glsl", keywords, values, State(blend=OVER))
    return [
        SetTarget((screen,), None, Rect(x, y, *mask.size)),
        DrawScreen(f"text {text.text[:40]!r}", program),
    ]
