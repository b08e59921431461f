"""The letters of one font in one texture, so that any number of labels are one draw."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from vitrail.framework.graphics.atlas import card_mesh
from vitrail.framework.graphics.font import font_at
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.math.matrices import Floats

_SIZE, _CELL, _ACROSS, _OUTLINE = 56, 96, 16, 4  # in pixels, but for the cells in a row
_PEN = 16, 68  # where in its cell a letter starts
_MAX_GLYPHS = 2048


class Glyphs:
    """White, with a dark outline. A line of text is one unit tall."""

    def __init__(self, font: Path | None) -> None:
        self._font, self._numbers = font_at(font, _SIZE), {"?": 0}
        self._image = Image.new("RGBA", (0, 0))
        self._drawn = 0
        self.publish()

    def layout(self, text: str) -> Floats:
        """(letters, 3): each one's frame, and where it stands from the middle of the text. Then `publish`."""
        lines, rows = text.expandtabs(4).splitlines(), []
        for number, line in enumerate(lines):
            edges = np.cumsum([0, *(self._font.getlength(letter) for letter in line)]) / _SIZE
            up = 1.2 * ((len(lines) - 1) / 2 - number) - 0.35
            rows += [
                (self._number(letter), x - edges[-1] / 2, up)
                for letter, x in zip(line, edges, strict=False)
                if letter != " "
            ]
        return np.array(rows, np.float32).reshape(-1, 3)

    def publish(self) -> None:
        """Draw the letters that are new. They get a new texture and mesh, since past frames hold the old."""
        if self._drawn == len(self._numbers):
            return
        size = _ACROSS * _CELL, -(-len(self._numbers) // _ACROSS) * _CELL
        self._image = self._image.crop((0, 0, *size))
        corners = np.column_stack(np.divmod(np.arange(len(self._numbers)), _ACROSS)[::-1]) * _CELL
        for letter, corner in list(zip(self._numbers, corners.tolist(), strict=True))[self._drawn :]:
            cell = Image.new("RGBA", (_CELL, _CELL))
            ImageDraw.Draw(cell).text(
                _PEN, letter, "white", self._font, "ls", stroke_width=_OUTLINE, stroke_fill="#101018"
            )
            self._image.paste(cell, tuple(corner))
        self._drawn, self.texture = len(self._numbers), Texture(np.asarray(self._image), name="letters")
        quad = np.array([_CELL, _CELL, _CELL / 2 - _PEN[0], _PEN[1] - _CELL / 2]) / _SIZE
        uvs = np.hstack([corners, np.full_like(corners, _CELL)]) / np.tile(size, 2)
        self.mesh = card_mesh(uvs, np.tile(quad, (len(uvs), 1)), "letters", self.texture)

    def _number(self, letter: str) -> int:
        is_full = len(self._numbers) >= _MAX_GLYPHS
        return (
            self._numbers.get(letter, 0) if is_full else self._numbers.setdefault(letter, len(self._numbers))
        )
