"""A tiny game: roll the ball over every gem before time runs out. Arrows or W A S D; R restarts."""

from dataclasses import dataclass

from vitrail import (
    App,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Text,
    Transform,
    Vec3,
    World,
)

GEMS, SECONDS, EDGE = 8, 20.0, 6.5


@dataclass
class Ball:
    velocity: Vec3


class Gem:
    pass


@dataclass
class Round:
    collected: int = 0
    seconds_left: float = SECONDS

    @property
    def is_over(self) -> bool:
        return self.collected == GEMS or self.seconds_left <= 0


def start_round(world: World) -> None:
    world.despawn_many([entity for kind in (Ball, Gem) for entity, _ in world.query(kind)])
    world.resources.add(Round())
    ball = world.spawn(Transform(position=(0, 0.5, 0)), MeshRenderer(Mesh.sphere(), "#ff5d5d"), Ball(Vec3()))
    world.spawn(Transform(), MeshRenderer(Mesh.torus(0.42, 0.1)), parent=ball)
    for number in range(GEMS):
        place = Transform().rotate((0, 1, 0), number * 360 / GEMS + world.random.uniform(-15, 15))
        place.position = place.forward * world.random.uniform(2.5, 6) + (0, 0.7, 0)
        gem = MeshRenderer(Mesh.sphere(segments=4), color="#ffd23f")
        world.spawn(place, gem, Material.phong(emissive="#6b4500"), Gem())


def roll(world: World, dt: float) -> None:
    if world.resources[Round].is_over:
        return
    held = world.input.held
    right = (held("d") or held("right")) - (held("a") or held("left"))
    back = (held("s") or held("down")) - (held("w") or held("up"))
    for _, (transform, ball) in world.query(Transform, Ball):
        ball.velocity += (Vec3(right, 0, back).normalized() * 24 - ball.velocity * 3) * dt
        x, y, z = transform.position + ball.velocity * dt
        ball.velocity *= (-0.6 if abs(x) > EDGE else 1, 1, -0.6 if abs(z) > EDGE else 1)
        transform.position = min(max(x, -EDGE), EDGE), y, min(max(z, -EDGE), EDGE)
        if ball.velocity.length > 0.01:
            transform.rotate(Vec3(0, 1, 0).cross(ball.velocity), ball.velocity.length * 115 * dt, "world")


def collect(world: World, dt: float) -> None:
    game = world.resources[Round]
    if game.is_over:
        return
    game.seconds_left -= dt
    for _, (ball, _) in world.query(Transform, Ball):
        for entity, (gem, _) in world.query(Transform, Gem):
            gem.rotate((0, 1, 0), 120 * dt)
            if (gem.position - ball.position).length < 0.9:
                world.despawn(entity)
                game.collected += 1


def referee(world: World, dt: float) -> None:
    if world.input.just_pressed("r"):
        start_round(world)
    game = world.resources[Round]
    for _, (text,) in world.query(Text):
        text.text = f"{game.collected} of {GEMS} gems     {max(game.seconds_left, 0):.0f} s"
        if game.is_over:
            text.text = f"{'You win!' if game.collected == GEMS else 'Time is up.'} Press R to play again."


def build(app: App) -> None:
    world = app.world
    world.resources[Environment].ambient = 0.3
    world.spawn(Transform(position=(0, 14, 14)).look_at((0, -0.5, 1)), Camera(fov=45, background="#1d2440"))
    world.spawn(Transform().look_at((1, -2, -0.8)), Light.directional(intensity=0.8, shadows=True))
    tiles = [(x, -0.25, z) for x in range(-6, 7, 2) for z in range(-6, 7, 2)]
    world.spawn_many(
        Transform.many(position=tiles, scale=(2, 0.5, 2)),
        MeshRenderer.many(Mesh.cube(), color=[("#4f8fbf", "#5fa3d1")[n % 2] for n in range(len(tiles))]),
        Material.phong(specular=0),
    )
    world.spawn(Text(anchor="top", offset=(0, 10), size=28))
    start_round(world)
    app.add_system(roll, stage="fixed")
    app.add_system(collect, stage="fixed")
    app.add_system(referee)


if __name__ == "__main__":
    app = App(title="Gems")
    build(app)
    app.run()
