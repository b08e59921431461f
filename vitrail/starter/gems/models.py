"""Models made from simple shapes. To use one from a file, call `v.load_model("tree.glb").spawn(world)`."""

import vitrail as v

BALL = v.Mesh.sphere(segments=16)
HERO = v.Mesh.combine(
    BALL.transformed(color="tomato"),
    *(BALL.transformed((x, 0.18, 0.38), scale=0.28, color="white") for x in (-0.18, 0.18)),
    *(BALL.transformed((x, 0.2, 0.5), scale=0.12, color="#223") for x in (-0.18, 0.18)),
)
GEM = v.Mesh.sphere(segments=4).transformed(scale=(0.7, 1, 0.7), color="gold").faceted()
TREE = v.Mesh.combine(
    v.Mesh.cylinder(0.15, 1, 6).transformed((0, 0.5, 0), color="#8a5c3a"),
    v.Mesh.cone(0.9, 1.6, 7).transformed((0, 1.5, 0), color="#2f8f5b"),
    v.Mesh.cone(0.65, 1.3, 7).transformed((0, 2.3, 0), color="#3fa869"),
).faceted()
ISLAND = v.Mesh.combine(
    v.Mesh.cylinder(8.8, 0.5, 14).transformed((0, -0.25, 0), color="#8cc760"),
    v.Mesh.cylinder(9.6, 0.5, 11).transformed((0, -0.6, 0), color="#f0dca8"),
).faceted()


def add_scenery(world: v.World) -> None:
    matt = v.Material.phong(specular=0)
    world.spawn(v.Transform(), v.MeshRenderer(ISLAND), matt)
    world.spawn(v.Transform((0, -0.7, 0)), v.MeshRenderer(v.Mesh.plane(200), "#4fb4d8"), matt)
    for degrees in (-105, -82, -60, -22, -5, 18, 62, 80, 110):
        place = v.Quat.euler(y=degrees) * (0, 0, -7.7)
        world.spawn(v.Transform(place, scale=world.random.uniform(0.8, 1.3)), v.MeshRenderer(TREE), matt)
    spots = world.random.uniform((-6, 0, -6), (6, 0, 6), (80, 3))
    world.spawn_many(v.Transform.many(spots, scale=0.14), v.MeshRenderer(BALL, "#fff6e0"), matt)
