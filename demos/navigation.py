"""A crowd finds its way over a ramp and a bridge. Click to call it, and press Space for the gate."""

from vitrail import (
    Agent,
    App,
    Camera,
    Collider,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    NavMesh,
    Quat,
    RigidBody,
    Text,
    Transform,
    VectorLike,
    World,
    pick,
)

STONE, CROWD = Material.pbr(roughness=0.9), 1  # and the layer that clicks pass through


def block(
    world: World, position: VectorLike, size: VectorLike, color: str, *more: object, tilt: float = 0
) -> int:
    return world.spawn(
        Transform(position, Quat.euler(z=tilt), size),
        MeshRenderer(Mesh.cube(), color),
        STONE,
        Collider.box(),
        *more,
    )


def build(app: App) -> None:
    world = app.world
    world.resources.add(Environment(sky_light=True, sky_intensity=0.5))
    world.spawn(Transform((0, 19, 20)).look_at((0, -1.5, 0.5)), Camera(42, background="#1d2433"))
    world.spawn(Transform().look_at((1, -1.8, -0.8)), Light.directional("#fff2dd", 0.9, shadows=True))
    world.spawn(Text("Click: come here. Space: the gate", offset=(8, 8), background="#0007"))

    block(world, (0, -0.5, 0), (28, 1, 18), "#b9b2a0")
    block(world, (0, 1, -3), (0.6, 2, 12), "#7d8596")
    block(world, (0, 1, 7.5), (0.6, 2, 3), "#7d8596")
    block(world, (0, 2.1, -6), (5, 0.2, 3), "#c98f56")
    for side in (-1, 1):
        block(world, (side * 5.45, 1, -6), (6.4, 0.2, 3), "#c98f56", tilt=side * -20)
    for x, z in ((6, 1), (9, 5), (5, 6), (-5, -1.5)):
        block(world, (x, 0.75, z), (1.5, 1.5, 1.5), "#7d8596")
    gate = block(world, (0, 1, 4.5), (0.3, 2, 3), "#d64550", RigidBody("kinematic"))
    mesh = world.resources.add(NavMesh.bake(world, radius=0.3, height=1.2, doors=[gate], cell_size=0.08))

    places = world.random.uniform((-13, 0, 0), (-4, 0, 8), (200, 3))
    bodies = MeshRenderer.many(
        Mesh.capsule(0.24, 0.9), world.random.uniform((0.1, 0.4, 0.7), (0.4, 0.8, 1), (200, 3)), layer=CROWD
    )
    crowd = world.spawn_many(
        Transform.many(places),
        bodies,
        STONE,
        Agent.many(speed=3.5, target=(10, 0, 0), radius=0.25, base_offset=0.45),
    )
    world.spawn(
        flag := Transform((10, 0, 0)), MeshRenderer(Mesh.torus(), "gold", layer=CROWD), Material.unlit()
    )

    @app.add_system
    def command(world: World, dt: float) -> None:
        if world.input.held("mouse_left") and (hit := pick(world, layers={0})):
            flag.position = hit.point
            world.scatter(crowd, Agent.target, hit.point)
        if world.input.just_pressed("space"):
            mesh.set_open(gate, opens := (door := world.get(gate, Transform)).y > 0)
            world.tasks.tween(door, "y", -0.98 if opens else 1, seconds=0.2)


if __name__ == "__main__":
    app = App(title="Navigation")
    build(app)
    app.run()
