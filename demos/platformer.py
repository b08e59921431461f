"""A tile map with one-way planks, parallax and a pixel-exact camera. The arrows run, and Space jumps."""

import numpy as np

from vitrail import (
    App,
    Atlas,
    Camera,
    Character,
    Collider,
    Color,
    Flipbook,
    Parallax,
    Sprite,
    Text,
    Texture,
    TileLayer,
    Transform,
    World,
)

LEVEL = """
........................................
..............*.*.......................
.............=====..........*...........
.......*..................ggggg.....*...
......====.........===....ddddd....===..
..........................ddddd.........
...........gg...*......gggddddd.........
gggggggggggddggggggg..gddddddddggggggggg
dddddddddddddddddddd..dddddddddddddddddd
dddddddddddddddddddd..dddddddddddddddddd
dddddddddddddddddddd..dddddddddddddddddd
"""
# Grass, earth, a plank, a coin, and the hero standing and striding.
ART = """
gggggggg dddddddd pppppppp ........ ..hhhh.. ..hhhh..
gGgggGgg ddDddddd PpPPPpPP ...yy... .hhhhhh. .hhhhhh.
GdGgGdGG dddddddd .P....P. ..ywyY.. ..sksk.. ..sksk..
dddGdddd dddddDdd ........ ..ywyY.. ..ssss.. ..ssss..
dddddddd dddddddd ........ ..yyyY.. .bbbbbb. sbbbbbb.
dDdddddd Dddddddd ........ ...YY... .sbbbbs. ..bbbbs.
dddddDdd ddddDddd ........ ........ ..b..b.. .kb..b..
dddddddd dddddddd ........ ........ ..k..k.. ......k.
"""
INKS = {
    ".": "#0000",
    "g": "#6cc24a",
    "G": "#3f8f3a",
    "d": "#8a5a3b",
    "D": "#6b4330",
    "p": "#e0b070",
    "P": "#a87440",
}
INKS |= {
    "y": "#ffd84a",
    "Y": "#e09a2b",
    "w": "#fff",
    "h": "#f08a3c",
    "s": "#ffcfa3",
    "k": "#262238",
    "b": "#7a4fb0",
}
GRASS, EARTH, PLANK, COIN, HERO = range(5)
START = 3, -6, 0


def build(app: App) -> None:
    world, keys = app.world, app.world.input
    pixels = [[Color(INKS[each]) for each in line.replace(" ", "")] for line in ART.strip().splitlines()]
    sheet = Atlas(Texture(pixels), grid=(6, 1), filter="nearest")
    tiles = [["gd=*".find(each) for each in line] for line in LEVEL.split()]
    world.spawn(Transform(), level := TileLayer(sheet, tiles, solid=[GRASS, EARTH], one_way=[PLANK]))
    for depth, color in enumerate(("#6f9fc4", "#93bfe0")):
        x, y = np.meshgrid(np.arange(128), np.arange(128))
        hills = (y > 22 + 9 * np.sin(x * np.pi / 64 + depth * 2) + 3 * np.sin(x * np.pi / 16))[
            ..., None
        ] * Color(color)
        far = TileLayer(
            Atlas(Texture(hills), pixels_per_unit=8, filter="nearest"), [[0] * 6], order=-2 - depth
        )
        world.spawn(Transform((-24, depth * 1.5 - 2, 0)), far, Parallax(0.5 - depth / 4, 1))

    hero = Transform(START), Character(gravity_scale=3), Sprite(sheet, HERO), Flipbook(HERO, fps=8)
    hero[1].lock = {"z"}
    world.spawn(*hero, Collider.box((0.6, 1, 1)))
    world.spawn(
        eye := Transform((9, -5, 5)), Camera.orthographic(10, pixels_per_unit=8, background="#bfe3f7")
    )
    world.spawn(Text("Arrows: run. Space: jump", offset=(8, 8), background="#0007"))

    @app.add_system
    def play(world: World, dt: float) -> None:
        (place, walker, sprite, pages), way = hero, keys.held("right") - keys.held("left")
        walker.walk((6 * way, 0, 0))
        pages.count, sprite.flip = 1 + abs(way), way < 0 if way else sprite.flip
        if keys.just_pressed("space") and walker.grounded:
            walker.jump(14)
        if level[cell := level.cell_at(place.position)] == COIN:
            level[cell] = None
        if place.y < -14:
            place.position = START
        eye.x = min(max(place.x, 10), 30)


if __name__ == "__main__":
    app = App(title="Platformer")
    build(app)
    app.run()
