"""Gather the stars. The arrows or a stick run, and Space or A jumps."""

from dataclasses import dataclass

import level

import vitrail as v

START, SPEED, JUMP = (3.5, -6.4, 0), 6, 14


@dataclass
class Fox:
    stars: int = 0


def build(app: v.App) -> None:
    """Tests call this too, on an App with no window."""
    world, sheet = app.world, level.sheet()
    ground = v.TileLayer(sheet, level.tiles(), solid=[level.GRASS, level.EARTH], one_way=[level.PLANK])
    world.spawn(v.Transform(), ground)
    level.spawn_hills(world)

    walker = v.Character(gravity_scale=3)
    walker.lock = {"z"}
    look = v.Sprite(sheet, level.FOX), v.Flipbook(level.FOX, fps=8)
    world.spawn(v.Transform(START), walker, v.Collider.box((0.6, 1, 1)), *look, Fox())
    world.spawn(v.Transform((11, -5, 5)), v.Camera.orthographic(10, pixels_per_unit=8, background="#ffd0a8"))
    world.spawn(v.Text(size=28, color="#2b2140", offset=(16, 12)))

    app.input.bind_axis("run", ("left", "pad_left_stick_left"), ("right", "pad_left_stick_right"))
    app.input.bind("jump", "space", "pad_a")
    for system in (run, take_stars, follow):
        app.add_system(system)


def run(world: v.World, dt: float) -> None:
    way = world.input.axis("run")
    for _, (place, walker, sprite, pages) in world.query(v.Transform, v.Character, v.Sprite, v.Flipbook):
        walker.walk((SPEED * way, 0, 0))
        pages.count = 2 if way else 1
        if way:
            sprite.flip = way < 0
        if world.input.just_pressed("jump") and walker.grounded:
            walker.jump(JUMP)
        if place.y < -14:
            place.position = START


def take_stars(world: v.World, dt: float) -> None:
    for _, (place, fox) in world.query(v.Transform, Fox):
        for _, (ground,) in world.query(v.TileLayer):
            if ground[cell := ground.cell_at(place.position)] == level.STAR:
                ground[cell] = None
                fox.stars += 1
        for _, (text,) in world.query(v.Text):
            text.text = f"★ {fox.stars} of {level.LEVEL.count('*')}"


def follow(world: v.World, dt: float) -> None:
    for _, (place, _) in world.query(v.Transform, Fox):
        for _, (eye, _) in world.query(v.Transform, v.Camera):
            eye.x = min(max(place.x, 11), 21)


if __name__ == "__main__":
    app = v.App(title="Leap")
    build(app)
    app.run()
