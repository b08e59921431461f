"""Small physical scenes."""

from vitrail import Character, Collider, CollisionEnter, CollisionExit, Mesh, Quat, RigidBody, Transform


def slab(world, position=(0, -0.5, 0), size=(40, 1, 40), *more, tilt=0, **options):
    """By default a floor whose top is at 0."""
    return world.spawn(Transform(position, Quat.euler(z=tilt), size), Collider.box(**options), *more)


def ball(world, position, collider=None, parent=None, **body):
    parts = Transform(position=position), RigidBody(**body)
    return world.spawn(*parts, collider or Collider.sphere(), parent=parent), *parts


def block(kind, size, **options):
    """The same cuboid as a "box", a "convex" hull or a "mesh"."""
    if kind == "box":
        return Collider.box(size, **options)
    cube = Mesh.cube()
    return getattr(Collider, kind)(Mesh(cube.positions * size, indices=cube.indices), **options)


def walker(world, position=(0, 0.05, 0), shape="capsule", **options):
    """A Character whose Transform is at its feet."""
    collider = {
        "capsule": Collider.capsule(0.4, 1.8, offset=(0, 0.9, 0)),
        "box": Collider.box((0.8, 1.8, 0.8), offset=(0, 0.9, 0)),
        "sphere": Collider.sphere(0.5, offset=(0, 0.5, 0)),
    }[shape]
    parts = Transform(position=position), Character(**options)
    return world.spawn(*parts, collider), *parts


def listen(app):
    """A list that gains ("enter" or "exit", the two entities) for each event."""
    heard = []

    @app.add_system
    def note(world, dt):
        for kind, word in ((CollisionExit, "exit"), (CollisionEnter, "enter")):
            heard.extend((word, {each.first, each.second}) for each in world.events.read(kind))

    return heard
