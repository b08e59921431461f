"""Small physical scenes."""

from vitrail import Collider, CollisionEnter, CollisionExit, Quat, RigidBody, Transform


def slab(world, position=(0, -0.5, 0), size=(40, 1, 40), *more, tilt=0, **options):
    """By default a floor whose top is at 0."""
    return world.spawn(Transform(position, Quat.euler(z=tilt), size), Collider.box(**options), *more)


def ball(world, position, collider=None, parent=None, **body):
    parts = Transform(position=position), RigidBody(**body)
    return world.spawn(*parts, collider or Collider.sphere(), parent=parent), *parts


def listen(app):
    """A list that gains ("enter" or "exit", the two entities) for each event."""
    heard = []

    @app.add_system
    def note(world, dt):
        for kind, word in ((CollisionExit, "exit"), (CollisionEnter, "enter")):
            heard.extend((word, {each.first, each.second}) for each in world.events.read(kind))

    return heard
