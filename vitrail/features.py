"""The one list of built-in features. Every App installs them in this order, which breaks ties in a stage."""

from vitrail.systems import (
    animation,
    audio,
    bounce_light,
    controllers,
    effects,
    lifetime,
    maps,
    navigation,
    particles,
    physics,
    sprites,
    terrain,
    ui,
)

FEATURES = (
    ui.install,
    animation.install,
    controllers.install,
    physics.install,
    lifetime.install,
    terrain.install,
    maps.install,
    navigation.install,
    sprites.install,
    particles.install,
    audio.install,
    effects.install,
    bounce_light.install,
)
