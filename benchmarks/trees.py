"""A tree of two that moves beside 100,000 still children."""

from timing import heading, in_turn, row

from vitrail import App, Camera, Mesh, MeshRenderer, Transform


class Mover:
    """Gives the small tree a block of its own."""


def scene(children, way, moves=True):
    app, cube = App(size=(640, 360), backend="none"), Mesh.cube()
    world, tags = app.world, [Mover()] * (way == "columns")
    world.spawn(Transform((0, 0, 160)), Camera())
    places = Transform.many(position=world.random.uniform(-40, 40, (children, 3)))
    world.spawn_many(places, MeshRenderer.many(cube), parent=world.spawn(Transform()))
    root = world.spawn(handle := Transform(), MeshRenderer(cube), *tags)
    world.spawn(Transform((0, 1, 0)), MeshRenderer(cube), *tags, parent=root)

    def move(world, dt):
        if way == "a handle":
            handle.x += 1e-4
        else:
            for transform, _ in world.columns(Transform, Mover):
                transform.position[:, 0] += 1e-4

    if moves:
        app.add_system(move)
    return app


def small_tree(way):
    apps = scene(100_000, way), scene(100_000, way, moves=False), scene(0, way)
    moving, resting, lonely = in_turn(*(app.step for app in apps))
    row(f"Step with a tree of two moved by {way}, against nothing moving", moving, resting, 1.5)
    row("The same, against that tree without the 100,000 still children", moving, lonely)


if __name__ == "__main__":
    heading()
    small_tree("a handle")
    small_tree("columns")
