"""Entities with Phong lighting and no MSAA."""

from collections import deque

from workloads import DT, FOV, SIZE, SPIN, SUN

import vitrail as v


class Velocity(v.Columnar):
    value: v.Vec3


def fly(world, dt):
    for transform, velocity in world.columns(v.Transform, Velocity, read_only=Velocity):
        transform.position += velocity.value * dt
        transform.rotate((0, 1, 0), SPIN * dt)


def fly_one_by_one(world, dt):
    for _, (transform, velocity) in world.query(v.Transform, Velocity):
        transform.position += velocity.value * dt
        transform.rotate((0, 1, 0), SPIN * dt)


def cubes(positions, velocities, colors, scale=0.5, shading=v.Material.phong):
    places = v.Transform.many(position=positions, scale=scale)
    moving = [] if velocities is None else [Velocity.many(value=velocities)]
    return places, v.MeshRenderer.many(v.Mesh.cube(), color=colors), shading(), *moving


def build(work, backend="none"):
    app = v.App(size=SIZE, backend=backend, pipeline=v.ForwardPipeline(msaa=1))
    world, (positions, velocities, colors) = app.world, work.arrays
    for position, viewport in work.views():
        eye = v.Transform(position).look_at((0, 0, 0))
        world.spawn(eye, v.Camera(FOV, far=work.far, viewport=viewport))
    world.spawn(v.Transform(SUN).look_at((0, 0, 0)), v.Light.directional())
    if work.pan:
        app.add_system(lambda world, dt: setattr(eye, "x", eye.x + work.pan * dt))
    if work.materials:
        materials = [v.Material.phong(color=color) for color in colors[: work.materials]]
        for number, position in enumerate(positions):
            points, normals, triangles = work.rock()
            mesh = v.MeshRenderer(v.Mesh(points, triangles, normals))
            world.spawn(v.Transform(position), mesh, materials[number % work.materials])
    elif work.trees:
        _plant(world, work)
    elif work.movers is None:
        shading = v.Material.unlit if work.unlit else v.Material.phong
        ids = world.spawn_many(*cubes(positions, velocities, colors, shading=shading))
    else:
        ids = world.spawn_many(*cubes(positions, None, colors))
        _move_handles(app, [world.get(each, v.Transform) for each in ids[work.moving]], velocities)
    if work.movers is None and work.count:
        app.add_system(fly_one_by_one if work.one_by_one else fly)
    if work.churn:
        _churn(app, work, ids)
    return app


def _plant(world, work):
    (positions, velocities, colors), is_root = work.arrays, work.parents < 0
    ids = work.parents.copy()
    ids[is_root] = world.spawn_many(*cubes(positions[is_root], velocities[is_root], colors[is_root]))
    ids[~is_root] = world.spawn_many(*cubes(positions[~is_root], None, colors[~is_root], scale=1))
    for child, parent in zip(ids[~is_root], ids[work.parents[~is_root]], strict=True):
        world.set_parent(child, parent)


def _move_handles(app, transforms, velocities):
    steps = (velocities[: len(transforms)] * DT).tolist()

    @app.add_system
    def move(world, dt):
        for transform, step in zip(transforms, steps, strict=True):
            transform.position += step
            transform.rotate((0, 1, 0), SPIN * dt)


def _churn(app, work, ids):
    oldest = deque(ids.tolist())

    @app.add_system
    def churn(world, dt):
        world.despawn_many([oldest.popleft() for _ in range(work.churn)])
        oldest.extend(world.spawn_many(*cubes(*work.newcomers(work.churn))).tolist())


def typical():
    """200 entities, of which a fifth move one by one; a moving camera; a sun with shadows; a HUD."""
    app = v.App(size=SIZE, backend="none")
    world, shapes, score = app.world, (v.Mesh.cube(), v.Mesh.sphere(), v.Mesh.cone()), v.Label()
    materials = v.Material.phong(), v.Material.pbr(), v.Material.blinn_phong()
    world.spawn(eye := v.Transform((0, 8, 25)).look_at((0, 0, 0)), v.Camera(clear="skybox"))
    world.spawn(v.Transform(SUN).look_at((0, 0, 0)), v.Light.directional(shadows=True))
    world.spawn(v.Transform(), v.MeshRenderer(v.Mesh.plane(60)))
    for number, (x, z) in enumerate(world.random.uniform(-25, 25, (196, 2))):
        looks = v.MeshRenderer(shapes[number % 3], world.random.random(3)), materials[number // 3 % 3]
        world.spawn(v.Transform((x, 0.5, z)), *looks, *[Velocity((0.01, 0, 0))] * (number % 5 == 0))
    world.spawn(v.UI(v.Panel(score, v.Bar(0.7), v.Label("Level 1")), anchor="top_left"))

    @app.add_system
    def follow(world, dt):
        eye.x += 0.01 * dt
        score.text = f"Time {world.time.elapsed:.0f}"

    app.add_system(fly_one_by_one)
    return app


def prepare(work):
    app = build(work, "offscreen")
    return app.step, app.screenshot
