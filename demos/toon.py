"""Toon shading in a `shade` function, which every light and shadow goes through, with ink outlines."""

from vitrail import (
    FXAA,
    App,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Outline,
    Quat,
    Shader,
    Transform,
    World,
)

TOON = Shader(
    """
    vec3 shade(Surface s, LightSample light) {
        float facing = dot(s.normal, light.direction);
        float bands = 0.6 * smoothstep(0.0, 0.02, facing) + 0.4 * smoothstep(0.55, 0.57, facing);
        float glint = smoothstep(0.985, 0.988, dot(s.normal, normalize(light.direction + s.to_eye)));
        return light.color * step(0.5, light.shadow) * (bands * s.color.rgb + glint * s.specular);
    }
    """,
    name="toon",
)
GLOSSY, MATT = Material.phong(shader=TOON, specular=0.6), Material.phong(shader=TOON, specular=0)


class Turntable:
    pass


def turn(world: World, dt: float) -> None:
    for _, (transform, _) in world.query(Transform, Turntable):
        transform.rotate((0, 1, 0), 20 * dt)


def mushroom(world: World, parent: int, x: float, z: float, size: float, color: str) -> None:
    root = world.spawn(Transform((x, 0, z), scale=size), parent=parent)
    world.spawn(Transform((0, 0.45, 0)), MeshRenderer(Mesh.capsule(0.22, 1.3), "#fff1d8"), MATT, parent=root)
    world.spawn(
        Transform((0, 1.1, 0), scale=(1.5, 0.85, 1.5)),
        MeshRenderer(Mesh.sphere(), color),
        GLOSSY,
        parent=root,
    )
    for degrees in range(0, 360, 72):
        around = Quat.euler(y=degrees)
        spot = Transform(around * (0, 1.4, 0.5), around * Quat.euler(32), (0.28, 0.1, 0.28))
        world.spawn(spot, MeshRenderer(Mesh.sphere(), "white", cast_shadows=False), MATT, parent=root)


def build(app: App) -> None:
    world = app.world
    world.resources.add(Environment(ambient=0.3, ambient_color="#b8b4ff"))
    camera = Camera(fov=34, background="#bfe6f5", effects=[Outline("#2a1a3c", width=2, crease=50), FXAA()])
    world.spawn(Transform((0, 5.4, 11)).look_at((0, 0.45, 0)), camera)
    world.spawn(Transform().look_at((1.2, -1.6, -0.7)), Light.directional("#fff2d6", 0.8, shadows=True))

    island = world.spawn(Transform(), Turntable())
    world.spawn(
        Transform((0, -0.3, 0)), MeshRenderer(Mesh.cylinder(3.6, 0.6), "#8fd46a"), MATT, parent=island
    )
    mushroom(world, island, -0.9, -0.6, 1.9, "#f2545b")
    mushroom(world, island, 1.8, 0.4, 1.1, "#ffb020")
    mushroom(world, island, -1.9, 1.7, 0.7, "#a673f2")
    ring = Transform((0.5, 0.22, 2.1), scale=1.4)
    world.spawn(ring, MeshRenderer(Mesh.torus(0.4, 0.16), "#3d9bf0"), GLOSSY, parent=island)
    app.add_system(turn)


if __name__ == "__main__":
    app = App(title="Toon")
    build(app)
    app.run()
