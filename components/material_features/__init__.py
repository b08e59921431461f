"""The one list of material features, in the order in which they change a surface: from its base outwards."""

from vitrail.components.material_features import (
    anisotropy,
    clearcoat,
    emission,
    iridescence,
    metallic_roughness,
    multiple_scattering,
    normal_map,
    occlusion,
    sheen,
    specular,
    transmission,
)

MATERIAL_FEATURES = (
    normal_map.FEATURE,
    emission.FEATURE,
    occlusion.FEATURE,
    metallic_roughness.FEATURE,
    specular.FEATURE,
    iridescence.FEATURE,
    anisotropy.FEATURE,
    multiple_scattering.FEATURE,
    transmission.FEATURE,
    sheen.FEATURE,
    clearcoat.FEATURE,
)
