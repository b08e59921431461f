"""The game's rules. Change one while `vitrail run main.py --watch` is running."""

from components import Gem, Hud, Player, Score
from vitrail import Quat, Transform, Vec3, World

EDGE = 5.5  # metres from the middle of the floor
REACH = 0.9


def walk(world: World, dt: float) -> None:
    way = Vec3(world.input.axis("across"), 0, -world.input.axis("ahead"))
    for _, (transform, player) in world.query(Transform, Player):
        x, y, z = transform.position + way / max(way.length, 1) * player.speed * dt
        transform.position = min(max(x, -EDGE), EDGE), y, min(max(z, -EDGE), EDGE)
        if way.length:  # its eyes are towards +Z
            transform.rotation = transform.rotation.slerp(Quat.looking(-way), min(12 * dt, 1))


def spin_gems(world: World, dt: float) -> None:
    for _, (transform, _) in world.query(Transform, Gem):
        transform.rotate((0, 1, 0), 120 * dt, space="world")


def take_gems(world: World, dt: float) -> None:
    """A gem that is taken turns up somewhere else."""
    score = world.resources[Score]
    for _, (player, _) in world.query(Transform, Player):
        for _, (gem, _) in world.query(Transform, Gem):
            if (gem.position - player.position).length < REACH:
                gem.x, gem.z = world.random.uniform(-EDGE, EDGE, 2)
                score.gems += 1
    world.resources[Hud].score.text = f"Gems: {score.gems}"
