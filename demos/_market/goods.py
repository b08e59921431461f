"""What the traveller owns, and the pieces that every screen is built from."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vitrail import UI, Label, Panel, Row, Span, Widget, World
from vitrail.demos._market.art import FRAMES, GOLD, ICONS
from vitrail.demos._market.words import LANGUAGES, translated


class Ware(NamedTuple):
    price: int
    strength: int = 0


WARES = {
    "Apple": Ware(3),
    "Red potion": Ware(15),
    "Blue potion": Ware(20),
    "Scroll": Ware(25),
    "Key": Ware(40),
    "Helmet": Ware(60, 2),
    "Shield": Ware(80, 4),
    "Sword": Ware(120, 9),
    "Ring": Ware(200, 6),
    "Emerald": Ware(350),
}
WORN, POCKETS = 3, 40  # the first slots are what the traveller wears


def _packed() -> list[str | None]:
    things = [
        "Helmet",
        None,
        None,
        "Red potion",
        "Apple",
        "Apple",
        "Shield",
        "Scroll",
        None,
        "Blue potion",
        "Emerald",
    ]
    return things + [None] * (WORN + POCKETS - len(things))


@dataclass
class Traveller:
    language: str = LANGUAGES[0]
    gold: int = 180
    slots: list[str | None] = field(default_factory=_packed)
    journal: str = ""

    def say(self, english: str) -> str:
        return translated(english, self.language)

    def row(self, *widgets: Widget, **options: Any) -> Row:
        """In Arabic it runs from the right."""
        return Row(*widgets[:: -1 if self.language == LANGUAGES[2] else 1], **options)


def icon(name: str) -> Span:
    return Span(icon=ICONS, frame=FRAMES[name])


def coins(amount: int) -> list[Span]:
    return [Span(f"{amount} ", GOLD, bold=True), icon("Coin")]


def describe(traveller: Traveller, name: str) -> list[str | Span]:
    strength = f"{traveller.say('Strength')} +{WARES[name].strength}\n" * bool(WARES[name].strength)
    return [
        Span(traveller.say(name) + "\n", GOLD, bold=True, size=18),
        Span(strength, "#9fe3a8"),
        *coins(WARES[name].price),
    ]


def heading(text: str) -> Label:
    return Label(Span(text, bold=True), 28, GOLD, "center")


def present(world: World, panel: Panel, **options: Any) -> UI:
    """It slides up as it fades in."""
    panel.opacity, panel.offset = 0, (0, 24)
    world.tasks.tween(panel, "opacity", 1, 0.18, "out")
    world.tasks.tween(panel, "offset", (0, 0), 0.18, "out")
    world.spawn(ui := UI(panel, modal=True, **options))
    return ui
