"""The level and its art, as text. Change a letter, and run the game again."""

import numpy as np

import vitrail as v

# g is grass, d is earth, = is a plank that you can jump up through, and * is a star.
LEVEL = """
................................
...............*................
..............===.......*.......
........*..............ggg......
.......===.........==..ddd...*..
.......................ddd......
......*......gg......ggddd......
gggggggggggggddggg..gdddddgggggg
dddddddddddddddddd..dddddddddddd
dddddddddddddddddd..dddddddddddd
dddddddddddddddddd..dddddddddddd
dddddddddddddddddd..dddddddddddd
"""
ART = """
gggggggg dddddddd pppppppp ...yy... .f....f. .f....f.
GgggGggG dddDdddd PPPPPPPP ...yy... .ffffff. .ffffff.
dGGGdGGd dddddddd P......P yyyyyyyy .fkffkf. .fkffkf.
dddddddd Dddddddd ........ .yywwyy. .fwwwwf. .fwwwwf.
dddDdddd dddddDdd ........ ..yyyy.. ..ffff.. f.ffff..
dddddddd dddddddd ........ .yyyyyy. f.fwwf.. .ffwwf..
dDdddddd ddDddddd ........ .yy..yy. .fffff.. ..ffff..
ddddddDd dddddddd ........ ........ ..k..k.. .k....k.
"""
INKS = dict(zip(".gGdD", ("#0000", "#58b368", "#35855b", "#6b4a52", "#553a48"), strict=True))
INKS |= dict(zip("pPywfk", ("#e8b27a", "#b07a55", "#ffd95e", "#fff6e8", "#f07d3c", "#2b2140"), strict=True))
GRASS, EARTH, PLANK, STAR, FOX = range(5)


def sheet() -> v.Atlas:
    pixels = [[v.Color(INKS[each]) for each in line.replace(" ", "")] for line in ART.strip().splitlines()]
    return v.Atlas(v.Texture(pixels), grid=(6, 1), filter="nearest")


def tiles() -> list[list[int]]:
    """Each is its number in the sheet, or -1 for none."""
    return [["gd=*".find(each) for each in line] for line in LEVEL.split()]


def spawn_hills(world: v.World) -> None:
    """The further they are, the more slowly they pass."""
    x, y = np.meshgrid(np.arange(96), np.arange(96))
    for depth, color in enumerate(("#a8688f", "#d98f9a")):
        shape = y > np.abs((x + 30 * depth) % 96 - 48) * 0.6 + 2 * np.sin(x * np.pi / 8) + 4
        art = v.Atlas(v.Texture(shape[..., None] * v.Color(color)), pixels_per_unit=8, filter="nearest")
        layer = v.TileLayer(art, [[0] * 7], order=-2 - depth)
        world.spawn(v.Transform((-24, depth * 1.5 - 2, 0)), layer, v.Parallax(0.5 - depth / 4, 1))
