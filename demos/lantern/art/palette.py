"""The colours of late summer, and the few materials that wear them."""

from vitrail import Material

STONE, TRIM, SLATE, WOOD, DARK, IRON = "#cfc2a8", "#e6dcc6", "#5c6a86", "#8a5c3a", "#2b2333", "#3d3a48"
GRASS, HAY, EARTH, WATER = "#7fa04c", "#b5b25a", "#c2a273", "#5aa3b5"
LEAF, PINE, OCHRE, RUST = "#5f8f45", "#3f6f52", "#e0ab3f", "#c9622f"
CREAM, BRASS, CLOAK, SKIN, DUSK = "#f6ecd4", "#e3b456", "#b8383f", "#f0c49c", "#4b3a78"
EMBER = "#ffb469"

# Two of the first three, multiplied, give one of the last three, in the picture as in the rules.
LIGHTS = {
    "gold": "#ffec28",
    "cyan": "#28e8ff",
    "rose": "#ff38f4",
    "red": "#ff4030",
    "green": "#38e848",
    "blue": "#4060ff",
}

MATT = Material.blinn_phong(specular=0)
GLOWING = Material.unlit()
