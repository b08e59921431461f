"""Each feature at a usual size and at ten times that. Its cost should grow no faster than its job."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from timing import median, row

import vitrail as v

DICE, CUBE = np.random.default_rng(0), v.Mesh.cube()
SWING = v.Clip("swing", [v.Track("arm", "rotation", [0, 1], [v.Quat(), v.Quat.euler(x=90)])])


def spread(count, height=0):
    """As densely at any count."""
    side = int(np.ceil(count**0.5))
    return np.array([(2 * (n % side) - side, height, 2 * (n // side) - side) for n in range(count)], float)


def moving(app, places, *parts, scale=1):
    app.world.spawn_many(v.Transform.many(places, scale=scale), Mover(), *parts)

    @app.add_system
    def turn(world, dt):
        for each, _ in world.columns(v.Transform, Mover):
            each.rotate((0, 1, 0), 90 * dt)
            each.position[:, 0] += 0.01 * np.sin(world.time.elapsed)


class Mover:
    pass


def floor(world, count):
    side = 2 * count**0.5 + 8
    world.spawn(v.Transform((0, -0.5, 0)), v.Collider.box((side, 1, side)))


def meshes(app, count):
    moving(app, spread(count), v.MeshRenderer(CUBE))


def shadows(app, count):
    meshes(app, count)
    app.world.spawn(v.Transform().look_at((1, -2, -1)), v.Light.directional(shadows=True))


def blended(app, count):
    moving(app, spread(count), v.MeshRenderer(CUBE), v.Material.phong(alpha="blend"))


def glass(app, count):
    moving(app, spread(count), v.MeshRenderer(CUBE), v.Material.pbr(transmission=1, roughness=0, thickness=1))


def materials(app, count):
    for place in spread(count):
        app.world.spawn(v.Transform(place), Mover(), v.MeshRenderer(CUBE), v.Material.phong(DICE.random(3)))
    moving(app, spread(1))


def lights(app, count):
    meshes(app, 10)
    moving(app, spread(count, 1), v.Light.point(range=2))


def sprites(app, count):
    moving(app, spread(count), v.Sprite(v.Texture([[255]])), v.Flipbook())


def labels(app, count):
    moving(app, spread(count), v.WorldLabel("Hello"))


def particles(app, count):
    app.world.spawn_many(v.Transform.many(spread(count)), v.Emitter(v.Particles(lifetime=0.1), 300))


def bodies(app, count):
    floor(app.world, count)
    spinning = v.RigidBody(angular_velocity=(0, 90, 0))
    app.world.spawn_many(v.Transform.many(spread(count, 0.5)), v.Collider.sphere(friction=0), spinning)


def joints(app, count):
    for place in spread(count, 3):
        hinge = v.Joint.hinge(None, axis=(0, 1, 0), motor=90)
        app.world.spawn(v.Transform(place), v.Collider.sphere(), v.RigidBody(), hinge)


def characters(app, count):
    floor(app.world, count)
    for place in spread(count, 1.01):
        app.world.spawn(v.Transform(place), walker := v.Character(), v.Collider.capsule())
        walker.walk((0.1, 0, 0))


def animators(app, count, *more):
    for place in spread(count):
        parent = app.world.spawn(v.Transform(place), animator := v.Animator([SWING]).play("swing"))
        animator.layer("upper", mask="arm", weight=0.5).play("swing", speed=2)
        for name in ("arm", "elbow", "hand"):
            parent = app.world.spawn(
                v.Transform((0, 1, 0)), v.Name(name), v.MeshRenderer(CUBE), parent=parent
            )
        app.world.add(parent, *(make((0, 2, 0)) for make in more))


def constraints(app, count):
    animators(app, count, v.Reach, v.LookAt)


def agents(app, count):
    floor(app.world, count)
    app.world.resources.add(v.NavMesh.bake(app.world, cell_size=0.2))
    app.world.spawn_many(v.Transform.many(spread(count)), v.Agent(speed=0.5, target=(0, 0, 0)))


def tweens(app, count):
    for place in spread(count):
        app.world.spawn(each := v.Transform(place))
        app.world.tasks.tween(each, "y", 1, 1000)


def voices(app, count):
    app.world.audio.record()
    for place in spread(count):
        app.world.audio.play(v.Sound(DICE.uniform(-1, 1, 9000)), loop=True, position=place)
    app.add_system(lambda world, dt: world.audio.read())


def widgets(app, count):
    bars = [v.Bar(0.5, width=8, height=4) for _ in range(count)]
    app.world.spawn(v.UI(v.Grid(*bars, columns=40, gap=1)))
    app.add_system(lambda world, dt: [setattr(each, "value", world.time.elapsed % 1) for each in bars])


def text(app, count):
    app.world.spawn(v.UI(label := v.Label(width=600, size=6)))
    app.add_system(lambda world, dt: setattr(label, "text", f"{world.time.frame} " + "word " * (count // 5)))


def cameras(app, count):
    meshes(app, 300)
    for place in spread(count, 30):
        app.world.spawn(v.Transform(place).look_at((0, 0, -9)), v.Camera(target=v.RenderTexture((8, 8))))


def replication(app, count):
    meshes(app, count)
    for entity, _ in list(app.world.query(Mover)):
        app.world.add(entity, v.Replicated())
    net = v.link(app, client := v.App(backend="none"), [v.Transform])
    return lambda: (
        net.step(3),
        client,
    )  # an update is three steps, and the link does not keep its client alive


def checkpoints(app, count):
    bodies(app, count)
    return lambda: app.step() or app.world.restore(app.world.checkpoint())


def saves(app, count):
    materials(app, count)
    path = Path(tempfile.mkdtemp()) / "scene.json"

    def save_and_load():
        v.save_scene(app.world, path)
        app.world.despawn_many(v.load_scene(app.world, path))

    return save_and_load


def baking(app, count):
    floor(app.world, 9 * count)
    app.world.spawn_many(v.Transform.many(3 * spread(count)), v.Collider.box(2))
    return partial(v.NavMesh.bake, app.world, cell_size=0.2)


def terrain(app, count):
    side = round(count**0.5)
    app.world.spawn(v.Transform(), land := v.Terrain(DICE.random((side, side))))
    app.add_system(lambda world, dt: land.edit(0, 0, radius=3, by=0.01))


CASES = {
    meshes: (10_000, "moving meshes"),
    shadows: (2000, "moving casters of shadows"),
    blended: (1000, "blended meshes"),
    glass: (30, "pieces of thick glass"),
    materials: (50, "materials"),
    lights: (100, "moving lights"),
    sprites: (3000, "animated sprites"),
    labels: (100, "world labels"),
    particles: (100, "emitters"),
    bodies: (100, "awake bodies"),
    joints: (50, "motors"),
    characters: (10, "Characters"),
    animators: (100, "Animators with a layer"),
    constraints: (50, "of those that also reach and look"),
    agents: (500, "agents"),
    tweens: (100, "tweens"),
    voices: (4, "sounds"),
    widgets: (100, "changing widgets"),
    text: (300, "letters of changing text"),
    cameras: (2, "cameras"),
    terrain: (16_000, "heights, edited in each step"),
    replication: (500, "replicated movers, on both sides"),
    checkpoints: (100, "bodies, checkpointed and restored"),
    saves: (50, "materials, saved and loaded"),
    baking: (100, "boxes, baked into a NavMesh"),
}


def cost(case, count):
    with v.App((640, 360), backend="none") as app:
        app.world.spawn(v.Transform((0, 500, 300)).look_at((0, 0, 0)), v.Camera(far=2000))
        action = case(app, count) or app.step
        app.step(10)
        return median(action, 0.6, time.process_time)


if __name__ == "__main__":
    print("| Usual size | Ten times that | Usual | Ratio | Target |\n|---|---|---|---|---|")
    for case, (count, words) in CASES.items():
        if case.__name__ in (sys.argv[1:] or [case.__name__]):
            row(f"{count:,} {words}", cost(case, 10 * count), cost(case, count), 12)
