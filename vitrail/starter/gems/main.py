"""Gather gems with WASD, the arrows or a gamepad. Escape opens the menu."""

import models
from menus import NAME, add_menus

import vitrail as v
from components import Gem, Hud, Player, Score
from systems import spin_gems, take_gems, walk


def build(app: v.App) -> None:
    """Tests call this too, on an App with no window."""
    world = app.world
    world.resources[v.Environment].ambient = 0.3
    world.spawn(v.Transform((0, 9, 11)).look_at((0, -0.3, 0)), v.Camera(fov=50, background="#9fc8ea"))
    world.spawn(v.Transform().look_at((-1, -2, -1)), v.Light.directional(shadows=True))
    models.add_scenery(world)
    world.spawn(v.Transform((0, 0.5, 0)), v.MeshRenderer(models.HERO), Player())
    for x, z in ((3, 0), (-4, 2), (-1, -4)):
        world.spawn(v.Transform((x, 0.6, z)), v.MeshRenderer(models.GEM), Gem())

    world.resources.add(Score())
    hud = world.resources.add(Hud(v.Label(size=24)))
    world.spawn(v.UI(v.Panel(hud.score), anchor="top_left", offset=(12, 12)))

    app.input.bind("go_up", "physical_w", "up", "pad_left_stick_up")
    app.input.bind("go_down", "physical_s", "down", "pad_left_stick_down")
    app.input.bind("go_left", "physical_a", "left", "pad_left_stick_left")
    app.input.bind("go_right", "physical_d", "right", "pad_left_stick_right")
    app.input.bind_axis("across", "go_left", "go_right")
    app.input.bind_axis("ahead", "go_down", "go_up")
    add_menus(app)
    for system in (walk, spin_gems, take_gems):
        app.add_system(system)


if __name__ == "__main__":
    app = v.App(title=NAME)
    build(app)
    v.load_options(app, NAME)
    app.run()
