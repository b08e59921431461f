"""The game, which the server and every client build alike. Whoever reaches the orb first gets a point."""

from dataclasses import dataclass

import vitrail as v

EDGE, SPEED, REACH = 6.0, 6.0, 1.0
COLORS = "#ff6b57", "#4db5ff", "#8be05a", "#d98bff"


@dataclass
class Runner:
    points: int = 0


class Orb:
    """A tag. It is not in SHARED, so only the server knows of it."""


SHARED = [v.Transform, v.MeshRenderer, v.Material, Runner]  # the components that clients are sent


def build(app: v.App) -> None:
    world = app.world
    world.resources[v.Environment].ambient = 0.3
    world.spawn(v.Transform((0, 11, 12)).look_at((0, -1, 0)), v.Camera(fov=50, background="#232946"))
    world.spawn(v.Transform().look_at((-1, -3, -1)), v.Light.directional(intensity=0.55, shadows=True))
    for x in range(-6, 7, 2):
        for z in range(-6, 7, 2):
            tile = v.MeshRenderer(v.Mesh.cube(), "#6670a8" if (x + z) % 4 else "#7d88c4")
            world.spawn(v.Transform((x, -0.25, z), scale=(1.92, 0.5, 1.92)), tile)
    for (x, z), color in zip(((-7.3, -7.3), (7.3, -7.3), (-7.3, 3), (7.3, 3)), COLORS, strict=True):
        world.spawn(v.Transform((x, 0.5, z)), v.MeshRenderer(v.Mesh.cylinder(0.15, 2), "#39406b"))
        lamp = v.MeshRenderer(v.Mesh.sphere()), v.Material.unlit(color)
        glow = v.Light.point(color, 9, range=11)
        world.spawn(v.Transform((x, 1.8, z), scale=0.6), *lamp, glow)
    world.spawn(v.Text(size=24, offset=(16, 12)))

    app.input.bind_axis("across", ("physical_a", "left"), ("physical_d", "right"))
    app.input.bind_axis("down", ("physical_w", "up"), ("physical_s", "down"))
    app.add_system(run, "fixed", needs=v.Session)
    app.add_system(referee, needs=v.Session)
    app.add_system(show_points, needs=v.Session)


def run(world: v.World, dt: float) -> None:
    """The server moves everybody. A client moves its own runner too, so that it feels no delay."""
    for entity, keys in world.resources[v.Session].controlled():
        place, way = world.get(entity, v.Transform), v.Vec3(keys.axis("across"), 0, keys.axis("down"))
        x, y, z = place.position + way / max(way.length, 1) * SPEED * dt
        place.position = min(max(x, -EDGE), EDGE), y, min(max(z, -EDGE), EDGE)


def referee(world: v.World, dt: float) -> None:
    """What decides the game runs on the server alone."""
    session = world.resources[v.Session]
    if not session.is_server:
        return
    if not list(world.query(Orb)):
        glow = v.MeshRenderer(v.Mesh.sphere(), "#ffe27a"), v.Material.unlit()
        world.spawn(v.Transform((4, 0.6, 0), scale=0.7), *glow, Orb(), v.Replicated())

    runners = {shared.owner: entity for entity, (shared, _) in world.query(v.Replicated, Runner)}
    players = {session.player, *session.players}
    for player in sorted(players - runners.keys()):
        look = v.MeshRenderer(v.Mesh.sphere(), COLORS[(player - 1) % len(COLORS)])
        world.spawn(v.Transform((-2, 0.5, 2 * (player % 4) - 4)), look, Runner(), v.Replicated(owner=player))
    world.despawn_many([entity for player, entity in runners.items() if player not in players])

    for _, (orb, _) in world.query(v.Transform, Orb):
        for _, (place, runner) in world.query(v.Transform, Runner):
            if (orb.position - place.position).length < REACH:
                runner.points += 1
                orb.x, orb.z = world.random.uniform(-EDGE, EDGE, 2)


def show_points(world: v.World, dt: float) -> None:
    session = world.resources[v.Session]
    points = sorted(
        (shared.owner, runner.points) for _, (shared, runner) in world.query(v.Replicated, Runner)
    )
    lines = [
        f"{'You' if player == session.player else f'Player {player}'}: {count}" for player, count in points
    ]
    for _, (text,) in world.query(v.Text):
        text.text = session.reason or "\n".join(lines) or "Joining…"
