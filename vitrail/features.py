"""The one list of built-in features. Every App installs them in this order, which breaks ties in a stage."""

from collections.abc import Collection

from vitrail.framework import checks
from vitrail.systems import (
    animation,
    audio,
    bounce_light,
    controllers,
    lifetime,
    maps,
    navigation,
    particles,
    physics,
    sprites,
    terrain,
    ui,
)

# Each one's `install`, and the names of its systems, which others may be ordered by even if it is left out.
FEATURES = {
    "ui": (ui.install, ["ui"]),
    "animation": (animation.install, ["animation", "constraints", "flashes"]),
    "controllers": (controllers.install, ["controller_bindings", "controllers"]),
    "physics": (physics.install, ["physics_sync", "physics", "physics_interpolation"]),
    "lifetime": (lifetime.install, ["lifetime"]),
    "terrain": (terrain.install, ["terrain"]),
    "maps": (maps.install, ["tiles", "parallax"]),
    "navigation": (navigation.install, ["navigation"]),
    "sprites": (sprites.install, ["sprites"]),
    "particles": (particles.install, ["particles"]),
    "audio": (audio.install, ["audio"]),
    "bounce_light": (bounce_light.install, []),
}


def feature_names(without: str | Collection[str]) -> set[str]:
    given = [without] if isinstance(without, str) else checks.instance("without", without, Collection)
    return {checks.option("A feature in `without`", each, FEATURES) for each in given}
