"""The lights that reach one view, as shader values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vitrail.components.light import Light
from vitrail.framework.errors import WarnOnce
from vitrail.systems.render.cull.clusters import cluster_values
from vitrail.systems.render.extract.lights import Lights
from vitrail.systems.render.view import View

# These many travel as uniforms, and only they can cast shadows. The sizes are in shaders/lights.glsl too.
MAX_DIRECTIONAL = 4
MAX_LOCAL = 8


@dataclass(frozen=True, eq=False)
class Lighting:
    """The lights that reach one view."""

    slots: dict[int, int]  # from a light's row to its place in the uniform arrays
    want_shadows: list[int]  # rows, the most important first
    values: dict[str, Any]
    keywords: frozenset[str]
    count: int


def cull_lights(lights: Lights, view: View, warn: WarnOnce) -> Lighting:
    packed, shadows = lights.packed, lights.columns[Light.shadows]
    brightness = packed[:, 1, :3].sum(axis=1)
    is_directional = lights.columns[Light.kind] == "directional"
    suns = np.flatnonzero(is_directional & (brightness > 0))
    if len(suns) > MAX_DIRECTIONAL:
        warn(f"More than {MAX_DIRECTIONAL} directional lights shine at once, so only the brightest are used.")
    suns = suns[np.argsort(-brightness[suns], kind="stable")][:MAX_DIRECTIONAL]

    local = np.flatnonzero(~is_directional & (brightness > 0))
    if len(local):
        positions, ranges = packed[local, 0, :3], packed[local, 0, 3]
        seen = (positions @ view.planes[:, :3].T + view.planes[:, 3]).min(axis=1) > -ranges
        importance = brightness[local] / (1 + ((positions - view.pose[:3, 3]) ** 2).sum(axis=1))
        local = local[seen][np.lexsort((-importance[seen], ~shadows[local[seen]]))]
    # A few lights are cheapest to try on every pixel; of many, only those with shadows are.
    direct = len(local) if len(local) <= MAX_LOCAL else min(int(shadows[local].sum()), MAX_LOCAL)

    slots = {row: slot for slot, row in enumerate(suns.tolist())}
    slots |= {row: slot for slot, row in enumerate(local[:direct].tolist(), MAX_DIRECTIONAL)}
    uniform = np.zeros((MAX_DIRECTIONAL + MAX_LOCAL, 3, 4), np.float32)
    uniform[list(slots.values())] = packed[list(slots)]
    values: dict[str, Any] = {"u_lights": uniform, "u_local_lights": direct}
    keywords = {f"VT_SUNS {len(suns)}"} | ({"VT_LOCAL_LIGHTS"} if direct else set())
    if direct < len(local):
        values |= cluster_values(packed[np.sort(local[direct:])], view)
        has_cones = packed[local[direct:], 1, 3].any()
        keywords |= {"VT_CLUSTERS", "VT_CLUSTER_CONES"} if has_cones else {"VT_CLUSTERS"}
    reaching = np.concatenate([suns, local])
    return Lighting(slots, reaching[shadows[reaching]].tolist(), values, frozenset(keywords), len(reaching))
