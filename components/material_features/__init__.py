"""The one list of material features, in the order in which they change a surface."""

from vitrail.components.material_features import emission, metallic_roughness, normal_map, occlusion

MATERIAL_FEATURES = normal_map.FEATURE, emission.FEATURE, occlusion.FEATURE, metallic_roughness.FEATURE
