"""Lights, at the brightness that their maker saw.

glTF gives lux and candela. Blender thinks in watts, and by default multiplies them by 683 lumens a watt on
export. Its "Unitless" mode does not, and nothing in the file says which was chosen.
"""

import math
import re
import struct
from typing import Any

from vitrail.framework.formats.gltf import schema
from vitrail.framework.formats.gltf.layers import shown_color, within

_LUMENS = 683
_FAINTEST = 1 / 1024  # where a light that has no range is taken to end
_USUAL_SUN, _USUAL_LAMP = 3, 100  # in Blender's watts


def read_lights(document: schema.Document) -> list[dict[str, Any]]:
    lights = document.extensions.lights.lights
    blender = re.match(r"Khronos glTF Blender I/O(?: v(\d{1,4})\.(\d{1,4}))?", str(document.asset.generator))
    # Before 3.4, the exporter wrote the watts themselves.
    if blender and blender[1] and (int(blender[1]), int(blender[2])) < (3, 4):
        return [_light(each, each.intensity / _sphere(each)) for each in lights]
    unit = _LUMENS if _are_in_lumens(lights, blender is not None) else 1
    return [_light(each, each.intensity / unit) for each in lights]


def _are_in_lumens(lights: tuple[schema.Light, ...], is_blenders: bool) -> bool:
    """Dividing by the right factor gives back the very numbers that were in Blender.

    They tell even after an optimiser has put its own name on the file. Failing that, brightness decides.
    """
    watts = [(each.intensity * _sphere(each), each.type) for each in lights if 0 < each.intensity < 1e30]
    fits = [_was_set(each / _LUMENS) for each, _ in watts]
    if not is_blenders:
        return bool(fits) and all(fits)
    if any(fits):
        return True
    # A sun's lux may have been typed as well as its watts, so a round number says nothing there.
    if any(_was_set(each) and kind != "directional" for each, kind in watts):
        return False
    sizes = [each / (_USUAL_SUN if kind == "directional" else _USUAL_LAMP) for each, kind in watts]
    return max(sizes, default=0) > math.sqrt(_LUMENS)


def _was_set(watts: float) -> bool:
    """Whether it could have been typed, or left by a slider, which gives a number of 32 bits."""
    is_round = math.isclose(watts, float(f"{watts:.3g}"), rel_tol=1e-6)
    return is_round or math.isclose(watts, struct.unpack("f", struct.pack("f", watts))[0], rel_tol=1e-13)


def _sphere(light: schema.Light) -> float:
    """Blender spreads a spot's watts over a whole sphere too, whatever its cone."""
    return 1 if light.type == "directional" else 4 * math.pi


def _light(light: schema.Light, lux: float) -> dict[str, Any]:
    # A white surface shows lux / π, and in Vitrail an intensity of 1 shows it at full brightness.
    intensity = max(lux, 0) / math.pi
    options = {"kind": light.type, "color": shown_color(light.color), "intensity": intensity}
    if light.type != "directional":
        options["range"] = light.range or max(math.sqrt(intensity / _FAINTEST), 1)
    if light.type == "spot":
        outer = within(light.spot.outer_cone_angle, 1e-4, math.radians(89.5))
        options |= {"angle": 2 * math.degrees(outer), "edge": within(1 - light.spot.inner_cone_angle / outer)}
    return options
