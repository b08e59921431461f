"""The merchant speaks letter by letter, beside her live portrait."""

from collections.abc import Callable
from functools import partial

from vitrail import Button, Column, Label, Panel, Picture, RenderTexture, Row, Span, World
from vitrail.demos._market.art import GOLD, SLOT
from vitrail.demos._market.goods import Traveller, icon, present

LETTERS_A_SECOND = 45


def talk(world: World, portrait: RenderTexture) -> None:
    traveller = world.resources[Traveller]
    say, speech = traveller.say, Label(size=21, width=560, align="start")

    def speak(opening: str, phrase: str, ware: str) -> None:
        named = Span(f" {say(ware).lower()}", GOLD, bold=True)
        speech.text = [
            Span(opening and say(opening) + " ", italic=True),
            say(phrase),
            " ",
            icon(ware),
            named,
            ".",
        ]
        speech.reveal = 0
        world.tasks.tween(speech, "reveal", speech.letters, speech.letters / LETTERS_A_SECOND, "linear")

    def trade() -> None:
        world.states.pop()
        world.states.push("shop")

    north = partial(speak, "", "An old abbey, locked for a hundred years. All you need is a", "Key")
    answers: dict[str, Callable[[], object]] = {
        "What lies north?": north,
        "Show me your wares": trade,
        "Goodbye": world.states.pop,
    }
    buttons = [Button(say(words), answer, grow=True, style={"size": 16}) for words, answer in answers.items()]
    speak("Welcome, traveller!", "The road north is dark tonight. Do not go without a", "Sword")
    name = Label(Span(say("Merchant"), bold=True), 22, GOLD, "start")
    face = Row(Picture(portrait, width=150), skin=SLOT, padding=5)
    words = Column(name, Column(speech, height=66), traveller.row(*buttons, gap=6))
    panel = Panel(traveller.row(face, words, gap=20), padding=26, style={"dim": "transparent"})
    present(world, panel, anchor="bottom", offset=(0, -20)).focus = buttons[0]
