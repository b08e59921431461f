"""The textures of a set of probes, and the passes that fill them.

Each probe has a slot, and a tile for that slot in every texture. The shader of each pass says what its
tile holds.

Probes trace rays in fragment shaders. Rasterising what they see would cost the scene's vertices again for
each face of each probe, and would need shadow maps for places that no camera sees. Rays also pass through
glass and holes, and can be aimed at small lamps. A probe keeps four planes and no map of distances, because a
plane is exact for a wall of any thickness, and all four fit one texel.
"""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vitrail.framework.graphics.commands import SetTarget, whole
from vitrail.framework.graphics.state import BoundProgram
from vitrail.framework.graphics.texture import Format, RenderTexture
from vitrail.framework.math.matrices import Array
from vitrail.framework.math.rect import Rect
from vitrail.systems.bounce_light.grids import ProbeGrid
from vitrail.systems.render.record.encoder import Encoder, RenderTarget
from vitrail.systems.render.record.state import IndirectLight

ROW = 64  # slots side by side, and the most that one pass is given by number
_SHADERS = Path(__file__).with_name("shaders")
_TRACING = "place", "snap", "trace", "look"
# Each one's tile and format.
_TEXTURES: dict[str, tuple[int, int, Format]] = {
    "places": (4, 2, "bits"),
    "hits": (24, 16, "bits"),
    "faces": (4, 2, "hdr"),
    "eased": (4, 2, "hdr"),
    "eased before": (4, 2, "hdr"),
    "latest": (10, 1, "bits"),
    "shown": (10, 1, "bits"),
    "mirrors": (48, 32, "hdr"),
}
_SCRATCH: dict[str, tuple[tuple[int, int], Format]] = {
    "positions": ((8, 8), "bits"),
    "planes": ((8, 8), "bits"),
    "seen": ((256, 256), "hdr"),
    "distances": ((256, 256), "hdr"),
}


class Probes:
    def __init__(self, grids: list[ProbeGrid]) -> None:
        self.grids, self.count = grids, sum(each.count for each in grids)
        self.rows = -(-self.count // ROW)
        self._textures: dict[str, RenderTexture] = {}
        self._keywords = frozenset(["VT_BOUNCE_LIGHT", *["VT_ONE_GRID"] * (len(grids) == 1)])
        self._grid_values: dict[str, Any] = {}
        self._indirect_light: IndirectLight | None = None
        self.inputs: tuple[Collection[str], Mapping[str, Any]] = (), {}  # the scenery, the lights and the sky

    def follow(self, eye: Array) -> Array | None:
        """Where each slot's node is, if any grid has slid."""
        if not any([each.follow(eye) for each in self.grids]):  # noqa: C419  (each must be called)
            return None
        self._grid_values = {
            "u_grids": np.array([each.uniforms() for each in self.grids], np.float32),
            "u_grid_count": len(self.grids),
        }
        self._indirect_light = None
        return np.concatenate([each.positions() for each in self.grids])

    def indirect_light(self, layers: frozenset[int]) -> IndirectLight:
        """What lit shaders need. It is the same object until any of that changes."""
        if self._indirect_light is None or self._indirect_light.layers != layers:
            textures = {"u_probes": self._texture("shown"), "u_probe_mirrors": self._textures.get("mirrors")}
            self._indirect_light = IndirectLight(self._keywords, self._grid_values | textures, layers)
        return self._indirect_light

    def place(self, encoder: Encoder, slots: Array) -> None:
        self._run(encoder, "place", ["positions", "planes"], slots)
        self._run(encoder, "snap", ["places"], slots, u_positions="positions", u_planes="planes")

    def trace(self, encoder: Encoder, slots: Array) -> None:
        self._run(encoder, "trace", ["hits"], slots, u_places="places")

    def gather(self, encoder: Encoder, slots: Array | range) -> None:
        """One more bounce, for some slots or for a range of whole rows."""
        self._run(encoder, "gather", ["faces"], slots, u_places="places", u_hits="hits", u_probes="latest")
        self._pack(encoder, "faces", "latest", slots)

    def mirror(self, encoder: Encoder, slots: Array) -> None:
        if "mirrors" not in self._textures:
            self._indirect_light = None
        self._run(encoder, "look", ["seen", "distances"], slots, u_places="places", u_probes="latest")
        reads = {"u_seen": "seen", "u_distances": "distances", "u_faces": "faces"}
        self._run(encoder, "mirror", ["mirrors"], slots, **reads)

    def show(self, encoder: Encoder, share: float) -> None:
        """Move what is shown this share of the way to the latest light."""
        self._textures |= {"eased": self._texture("eased before"), "eased before": self._texture("eased")}
        reads = {"u_places": "places", "u_faces": "faces", "u_before": "eased before"}
        self._run(encoder, "ease", ["eased"], range(self.rows), u_share=share, **reads)
        self._pack(encoder, "eased", "shown", range(self.rows))

    def _pack(self, encoder: Encoder, faces: str, packed: str, slots: Array | range) -> None:
        mirrors = self._textures.get("mirrors")
        self._run(encoder, "pack", [packed], slots, u_places="places", u_faces=faces, u_probe_mirrors=mirrors)

    def _texture(self, name: str) -> RenderTexture:
        if name not in self._textures:
            if name in _SCRATCH:
                size, kind = _SCRATCH[name]
            else:
                width, height, kind = _TEXTURES[name]
                size = width * ROW, height * self.rows
            self._textures[name] = RenderTexture.attachment(f"probes' {name}", size, kind)
        return self._textures[name]

    def _run(self, encoder: Encoder, name: str, writes: list[str], slots: Array | range, **own: Any) -> None:
        """Among its `own` uniforms, a string stands for the texture of that name."""
        targets = tuple(map(self._texture, writes))
        rect, tiles = whole(targets[0]), 0
        values = {**self.inputs[1], **self._grid_values, "u_probe_count": self.count, "u_job_count": 0}
        values |= {key: self._texture(each) if isinstance(each, str) else each for key, each in own.items()}
        if isinstance(slots, range):
            height = rect.height // self.rows
            rect = Rect(0, slots.start * height, rect.width, len(slots) * height)
        else:
            tiles = 0 if name == "place" else len(slots)  # that pass fills its targets whole
            values |= {"u_jobs": np.pad(slots, (0, ROW - len(slots))), "u_job_count": len(slots)}
        encoder.target = RenderTarget(SetTarget(targets, None, rect))
        keywords = self._keywords.union(self.inputs[0]) if name in _TRACING else self._keywords
        program = BoundProgram(_SHADERS / f"{name}.glsl", keywords, values)
        encoder.draw_screen(f"probes: {name}", program, tiles)
