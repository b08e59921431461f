"""Draws screen-space text over the finished cameras."""

from typing import Any

from vitrail.components.environment import Screen
from vitrail.components.text import Text, anchor_shares
from vitrail.framework.graphics.font import render_text
from vitrail.framework.graphics.state import OVER, State
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.math.color import linear_color
from vitrail.framework.math.rect import Rect
from vitrail.systems.render.encoder import Encoder, onto


def draw_texts(encoder: Encoder, screen: RenderTexture) -> None:
    world = encoder.state.world
    for _, (text,) in sorted(world.query(Text), key=lambda found: found[0]):
        if text.text.strip():
            draw_text(encoder, screen, text)


def draw_text(encoder: Encoder, screen: RenderTexture, text: Text) -> None:
    ratio = encoder.state.world.resources[Screen].pixel_ratio
    across, down = anchor_shares(text.anchor)
    align: Any = ("left", "center", "right")[round(2 * across)]
    key = text.text, text.size * ratio, align, round(0.4 * text.size * ratio), text.font
    mask = encoder.state.cache.get(key, lambda: render_text(*key))
    # On whole pixels, so that the glyphs stay as sharp as they were drawn.
    x = round((screen.size[0] - mask.size[0]) * across + text.offset[0] * ratio)
    y = round((screen.size[1] - mask.size[1]) * down + text.offset[1] * ratio)
    if -mask.size[0] < x < screen.size[0] and -mask.size[1] < y < screen.size[1]:
        encoder.canvas = onto(screen).within(Rect(x, y, *mask.size))
        values = {
            "source": mask,
            "u_color": linear_color(text.color),
            "u_background": linear_color(text.background),
        }
        encoder.run_shader("text", values, state=State(blend=OVER), what=f"text {text.text[:40]!r}")
