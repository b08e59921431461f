"""Football for two, over a network. WASD runs and Space kicks. The computer plays until a friend joins.

One player adds `--host`, which prints what the other must add.
"""

import argparse
from dataclasses import dataclass

import numpy as np

import vitrail as v

LENGTH, WIDTH, GOAL, SPEED = 11.0, 6.5, 2.0, 6.5  # half of each size
SPOT = 0, 0.6, 0


@dataclass
class Score:
    left: int = 0
    right: int = 0


@dataclass
class Footballer:
    side: int  # -1 defends the left goal


class Ball:
    pass


SHARED = [v.Transform, v.MeshRenderer, v.Material, v.Character, v.Collider, Footballer, Score]


def build_pitch(app: v.App) -> None:
    """What never changes is built by every game for itself, and is not sent."""
    world, paint = app.world, v.Material.pbr(roughness=0.9)
    x, z = np.abs(np.meshgrid(np.linspace(-LENGTH, LENGTH, 880), np.linspace(-WIDTH, WIDTH, 520)))
    shapes = x, np.hypot(x, z) - 2, np.maximum(x - LENGTH, z - WIDTH) + 0.3, np.maximum(8 - x, z - 3.2)
    chalk = (3 - 40 * np.abs(shapes).min(axis=0)).clip(0, 1)[..., None]
    grass = np.where(((x + 1) // 2 % 2)[..., None], v.Color("#3f9148"), v.Color("#4aa352"))
    lawn = v.Material.pbr(texture=v.Texture(grass * (1 - chalk) + chalk * 0.95), roughness=1)
    world.spawn(v.Transform(scale=(2 * LENGTH, 1, 2 * WIDTH)), v.MeshRenderer(v.Mesh.plane()), lawn)

    def block(place: v.VectorLike, size: v.VectorLike, color: str, *more: object) -> None:
        world.spawn(v.Transform(place, scale=size), v.MeshRenderer(v.Mesh.cube(), color), paint, *more)

    block((0, -0.51, 0), (90, 1, 70), "#23402f", v.Collider.box())
    for side, color in ((-1, "#e2543e"), (1, "#3e86e2")):
        block((0, 0.25, side * (WIDTH + 0.15)), (2 * LENGTH + 0.6, 0.5, 0.3), "#f1ead8")
        block((side * (LENGTH + 1.5), 0.7, 0), (0.15, 1.4, 2 * GOAL), color)
        block((side * LENGTH, 1.5, 0), (0.16, 0.16, 2 * GOAL + 0.16), "white")
        world.spawn(v.Transform((0, 5, side * (WIDTH + 1))), v.Collider.box((40, 12, 2)))
        world.spawn(v.Transform((side * (LENGTH + 2.4), 5, 0)), v.Collider.box((2, 12, 20)))
        for way in (-1, 1):
            corner = side * (LENGTH + 0.15), 0.25, way * (WIDTH + GOAL) / 2
            block(corner, (0.3, 0.5, WIDTH - GOAL), color)
            block((side * LENGTH, 0.75, way * GOAL), (0.16, 1.5, 0.16), "white")
            block((side * (LENGTH + 0.8), 0.7, way * GOAL), (1.4, 1.4, 0.08), color)
            world.spawn(
                v.Transform((corner[0] + side, 5, corner[2])), v.Collider.box((2.3, 12, WIDTH - GOAL))
            )
    world.spawn(v.Transform().look_at((-2, -4, -1.5)), v.Light.directional(shadows=True))
    world.spawn(v.Transform((0, 14, 13.5)).look_at((0, 0, 0.8)), v.Camera(fov=48))
    world.spawn(board := v.Text(size=32, anchor="top"))
    world.spawn(hint := v.Text(size=16, anchor="bottom", offset=(0, -8)))
    app.input.bind_axis("x", ("physical_a", "left"), ("physical_d", "right"))
    app.input.bind_axis("z", ("physical_w", "up"), ("physical_s", "down"))
    app.input.bind("kick", "space", "pad_a")
    app.add_system(run, "fixed")

    @app.add_system
    def show_score(world: v.World, dt: float) -> None:
        session, scores = world.resources[v.Session], [each for _, (each,) in world.query(Score)]
        is_on = scores and session.status == "connected"
        waiting = "The game is off" if session.reason else "Joining…"
        board.text = f"{scores[0].left} : {scores[0].right}" if is_on else waiting
        advice = f"You are {'red' if session.is_server else 'blue'}. The arrows run, and Space kicks."
        hint.text = session.reason.capitalize() or advice


def run(world: v.World, dt: float) -> None:
    """On the server this moves everybody. On a client it moves its own player, with no delay."""
    session = world.resources[v.Session]
    for entity, keys in session.controlled():
        way = v.Vec3(keys.axis("x"), 0, keys.axis("z"))
        world.get(entity, v.Character).walk(way * (SPEED / max(way.length, 1)))
        if session.is_server:
            touch_ball(world, entity, keys.just_pressed("kick"))


def touch_ball(world: v.World, player: int, kicks: bool) -> None:
    for _, (ball, body, _) in world.query(v.Transform, v.RigidBody, Ball):
        away = (ball.position - world.get(player, v.Transform).position) * (1, 0, 1)
        if 0 < away.length < (1.7 if kicks else 1.0) and ball.y < 1.5:
            body.velocity = away / away.length * (17 if kicks else 8) + (0, 3 * kicks, 0)


def referee(world: v.World, dt: float) -> None:
    """It hands the right side to whoever joins, plays that side until then, and counts goals."""
    [(_, (ball, body, _))], [(_, (score,))] = world.query(v.Transform, v.RigidBody, Ball), world.query(Score)
    for entity, (place, walker, shared, own) in world.query(
        v.Transform, v.Character, v.Replicated, Footballer
    ):
        if own.side > 0:
            shared.owner = next(iter(world.resources[v.Session].players), 0)
        if not shared.owner:
            behind = (ball.position - (-LENGTH, 0, 0)).normalized() * 0.9
            way = (ball.position + behind - place.position) * (1, 0, 1)
            walker.walk(way * (0.7 * SPEED / max(way.length, 0.3)))
            touch_ball(world, entity, False)
    if abs(ball.x) > LENGTH + 0.4:
        score.left, score.right = score.left + (ball.x > 0), score.right + (ball.x < 0)
        ball.position, body.velocity = SPOT, (0, 0, 0)
        for _, (place, own) in world.query(v.Transform, Footballer):
            place.position = 5 * own.side, 0.01, 0


def build(app: v.App, port: int | None = None, address: str = "127.0.0.1") -> v.Session:
    """The server's game. With no port, it opens no socket."""
    world, shine = app.world, v.Material.pbr(roughness=0.4)
    build_pitch(app)
    for side, color in ((-1, "#e2543e"), (1, "#3e86e2")):
        parts = v.Transform((5 * side, 0.01, 0)), v.Character(), v.Collider.capsule(), Footballer(side)
        player = world.spawn(*parts, v.Replicated(owner=int(side < 0)))
        for height, size, tint in ((0.55, (0.9, 1.1, 0.9), color), (1.35, 0.62, "#f2c9a0")):
            look = v.MeshRenderer(v.Mesh.sphere(), tint), shine
            world.spawn(v.Transform((0, height, 0), scale=size), *look, v.Replicated(), parent=player)
    patches = v.Material.pbr(texture=v.Texture(np.indices((3, 6)).sum(axis=0) % 2 * 190 + 65), roughness=0.5)
    solid = v.Collider.sphere(bounce=0.6), v.RigidBody(damping=0.8), Ball()
    world.spawn(
        v.Transform(SPOT, scale=0.7), v.MeshRenderer(v.Mesh.sphere()), patches, *solid, v.Replicated()
    )
    world.spawn(Score(), v.Replicated())
    app.add_system(referee, "fixed")
    return v.host(app, SHARED, port, address, max_players=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="vitrail demo football")
    parser.add_argument(
        "--host", metavar="ADDRESS", nargs="?", const="127.0.0.1", help="0.0.0.0 lets others in"
    )
    parser.add_argument("--port", type=int, default=47800)
    parser.add_argument("--join", nargs=2, metavar=("ADDRESS", "FINGERPRINT"))
    options, app = parser.parse_args(), v.App(title="Football")
    if options.join:
        build_pitch(app)
        v.join(app, options.join[0], SHARED, fingerprint=options.join[1])
    elif options.host:
        session = build(app, options.port, options.host)
        name = "THIS_MACHINE" if options.host == "0.0.0.0" else options.host
        print("The other player runs:")
        print(f"vitrail demo football --join {name}:{session.port} {session.fingerprint}", flush=True)
    else:
        build(app)
    app.run()
