"""Writes small fonts. Each of their letters is a box 1000 units wide, on an em of 1000."""

import io

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import newTable
from fontTools.ttLib.tables import sbixGlyph, sbixStrike
from fontTools.ttLib.tables.S_V_G_ import SVGDocument
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from gltf import image_bytes

ORANGE = 255, 128, 0
TEXT_COLOUR = 0xFFFF


def box(left=0, right=0, top=700):
    pen = TTGlyphPen(None)
    if right:
        pen.moveTo((left, 0))
        for point in ((left, top), (right, top), (right, 0)):
            pen.lineTo(point)
        pen.closePath()
    return pen.glyph()


def builder(letters):
    """`letters` names each one's glyph: "blank", "gap", "square", or its "left" or "right" half."""
    edges = {".notdef": (0, 0), "blank": (0, 0), "gap": (0, 0), "square": (100, 900)}
    edges |= {"left": (100, 500), "right": (500, 900)}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(edges))
    font.setupCharacterMap({ord(letter): name for letter, name in letters.items()})
    font.setupGlyf({name: box(*each) for name, each in edges.items()})
    font.setupHorizontalMetrics({name: (1000, each[0]) for name, each in edges.items()})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Test", "styleName": "Regular"})
    return font


def saved(font, flavor=None):
    font.font.flavor, file = flavor, io.BytesIO()
    font.font["head"].created = font.font["head"].modified = 3_700_000_000
    font.font.recalcTimestamp = False
    font.save(file)
    return file.getvalue()


def emoji(kind, letters="😊", png=None):
    """An orange square. In "two-tone" its right half takes the text's colour."""
    font = builder(dict.fromkeys(letters, "blank"))
    solid = {"Format": 2, "PaletteIndex": 0, "Alpha": 1}
    layers = {
        "COLR 0": [("square", 0)],
        "COLR 1": {"Format": 10, "Glyph": "square", "Paint": solid},
        "two-tone": [("square", 0), ("right", TEXT_COLOUR)],
    }
    if kind in layers:
        font.setupCOLR({"blank": layers[kind]})
        font.setupCPAL([[(*(each / 255 for each in ORANGE), 1)]])
    elif kind == "sbix":
        strike = sbixStrike.Strike(ppem=20)
        picture = png or image_bytes([[ORANGE] * 16] * 14)
        strike.glyphs["blank"] = sbixGlyph.Glyph(
            "blank", originOffsetX=2, graphicType="png ", imageData=picture
        )
        font.font["sbix"] = newTable("sbix")
        font.font["sbix"].strikes = {20: strike}
    else:
        font.font["SVG "] = newTable("SVG ")
        font.font["SVG "].docList = [SVGDocument('<svg><rect id="glyph1" width="9" height="9"/></svg>', 1, 1)]
    return saved(font)


def variable():
    """Its "a" is 400 wide at its default weight of 100, and half a unit wider for each step up to 900."""
    font = builder({"a": "left"})
    font.setupFvar([("wght", 100, 100, 900, "Weight"), ("ital", 0, 0, 1, "Italic")], [])
    wider, taller = [(0, 0), (0, 0), (400, 0), (400, 0)], [(0, 0), (0, 100), (0, 100), (0, 0)]
    moves = {"wght": wider, "ital": taller}
    font.setupGvar({"left": [TupleVariation({k: (0, 1, 1)}, v + [(0, 0)] * 4) for k, v in moves.items()]})
    return saved(font)
