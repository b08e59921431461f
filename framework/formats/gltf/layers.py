"""The extensions that add to a PBR material, as the options and the maps of `Material.pbr`."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from vitrail.framework.formats.gltf import schema
from vitrail.framework.math.color import to_srgb

MIRROR_IOR = 1e6  # what glTF writes as 0: all light is mirrored, so the specular colour alone decides
NO_MAP = schema.TextureUse(0)  # has the scale and the strength that count where there is no map


def shown_color(linear: Iterable[float]) -> list[float]:
    return list(to_srgb(np.clip(list(linear), 0, 1)).clip(0, 1).round(6).tolist())


def within(value: float, low: float = 0, high: float = 1) -> float:
    return min(max(value, low), high)


def specular_options(color: schema.Vec3) -> dict[str, Any]:
    """A colour cannot be brighter than white, though glTF's factor may be."""
    peak = max(1, *color)
    return {"specular_color": shown_color(part / peak for part in color), "specular_color_strength": peak}


def layer_options(given: schema.MaterialExtensions) -> dict[str, Any]:
    """A map is given as its TextureUse. An extension that changes nothing gives no maps to decode."""
    options: dict[str, Any] = {}
    if (ior := given.ior.ior) != 1.5:
        options["ior"] = within(ior or MIRROR_IOR, 1, MIRROR_IOR)
    if (specular := given.specular) != schema.Specular():
        options |= specular_options(specular.specular_color_factor) | {
            "specular": within(specular.specular_factor),
            "specular_map": specular.specular_texture,
            "specular_color_map": specular.specular_color_texture,
        }
    if (glass := given.transmission).transmission_factor > 0:
        options |= {
            "transmission": within(glass.transmission_factor),
            "transmission_map": glass.transmission_texture,
        }
        if (volume := given.volume).thickness_factor > 0:
            distance = volume.attenuation_distance
            options |= {
                "thickness": min(volume.thickness_factor, 1e9),
                "thickness_map": volume.thickness_texture,
                "attenuation_color": shown_color(volume.attenuation_color),
                "attenuation_distance": distance if distance and 1e-30 < distance < 1e30 else None,
                "dispersion": within(given.dispersion.dispersion, 0, 1e3),
            }
    if (coat := given.clearcoat).clearcoat_factor > 0:
        options |= {
            "clearcoat": within(coat.clearcoat_factor),
            "clearcoat_map": coat.clearcoat_texture,
            "clearcoat_roughness": within(coat.clearcoat_roughness_factor),
            "clearcoat_roughness_map": coat.clearcoat_roughness_texture,
            "clearcoat_normal_map": coat.clearcoat_normal_texture,
            "clearcoat_normal_scale": (coat.clearcoat_normal_texture or NO_MAP).scale,
        }
    if max((sheen := given.sheen).sheen_color_factor) > 0:
        options |= {
            "sheen_color": shown_color(sheen.sheen_color_factor),
            "sheen_color_map": sheen.sheen_color_texture,
            "sheen_roughness": within(sheen.sheen_roughness_factor),
            "sheen_roughness_map": sheen.sheen_roughness_texture,
        }
    if (film := given.iridescence).iridescence_factor > 0:
        range_ = film.iridescence_thickness_minimum, film.iridescence_thickness_maximum
        options |= {
            "iridescence": within(film.iridescence_factor),
            "iridescence_map": film.iridescence_texture,
            "iridescence_ior": within(film.iridescence_ior, 1, MIRROR_IOR),
            "iridescence_thickness": [within(each, 0, 1e6) for each in range_],
            "iridescence_thickness_map": film.iridescence_thickness_texture,
        }
    if (brushed := given.anisotropy).anisotropy_strength > 0:
        options |= {
            "anisotropy": within(brushed.anisotropy_strength),
            "anisotropy_rotation": math.degrees(math.remainder(brushed.anisotropy_rotation, math.tau)),
            "anisotropy_map": brushed.anisotropy_texture,
        }
    return {name: value for name, value in options.items() if value is not None}
