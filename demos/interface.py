"""An inventory, a shop, a dialogue and options, in Latin, Cyrillic, Arabic and Devanagari letters.

All of it works with the mouse alone, the keys alone or a gamepad alone. Each screen is a file in `_market/`.
"""

from collections.abc import Callable
from functools import partial

from vitrail import (
    UI,
    App,
    Bar,
    Button,
    Choice,
    Column,
    Label,
    Panel,
    Screen,
    Theme,
    World,
    load_options,
    options_screen,
)
from vitrail.demos._market import art
from vitrail.demos._market.dialogue import talk
from vitrail.demos._market.goods import Traveller, heading, present
from vitrail.demos._market.inventory import open_bag
from vitrail.demos._market.shop import open_shop
from vitrail.demos._market.stall import build_stall
from vitrail.demos._market.words import LANGUAGES

NAME = "The Night Market"
SCREENS = {
    "talk": ("Talk", "Talk"),
    "shop": ("Shop", "Coin"),
    "bag": ("Bag", "Bag"),
    "options": ("Options", "Options"),
}


def build(app: App) -> None:
    world, states = app.world, app.world.states
    world.resources.add(art.theme())
    world.resources.add(Traveller())
    merchant, hero, portrait = build_stall(world)
    menu = UI(Panel(), anchor="left", offset=(36, 0), modal=True)
    world.spawn(menu)
    plates = {"Merchant": Label(size=15), "Traveller": Label(size=15)}
    for entity, name, health in zip((merchant, hero), plates.values(), (1, 0.6), strict=True):
        plate = Column(
            name,
            Bar(health, "#6fd08c", width=70, height=7),
            align="center",
            gap=2,
            padding=5,
            color="#120c1ad8",
        )
        world.spawn(UI(plate, follow=entity, world_offset=(0, 2.15, 0), anchor="bottom"))

    def set_language(language: str) -> None:
        traveller = world.resources[Traveller]
        traveller.language = language
        for english, label in plates.items():
            label.text = traveller.say(english)
        buttons = (
            Button(traveller.say(title), partial(states.push, state), icon=art.ICONS, frame=art.FRAMES[icon])
            for state, (title, icon) in SCREENS.items()
        )
        menu.root = Panel(
            heading(traveller.say(NAME)),
            *buttons,
            languages,
            padding=28,
            width=300,
            style={"dim": "transparent"},
        )

    def open_options(world: World) -> None:
        actions = {state: title for state, (title, _) in SCREENS.items()}
        say = world.resources[Traveller].say
        panel = options_screen(app, NAME, actions=actions, on_close=states.pop, translate=say)
        panel.padding = 28
        present(world, panel)

    def answer_keys(world: World, dt: float) -> None:
        menu.visible = states.current is None
        world.resources[Theme].scale = min(
            max(world.resources[Screen].size[1] / world.resources[Screen].pixel_ratio / 620, 0.3), 4
        )
        if states.current and (world.input.just_pressed("escape") or world.input.just_pressed("pad_b")):
            states.pop()
        for state in filter(world.input.just_pressed, SCREENS if states.current is None else ()):
            states.push(state)

    languages = Choice(LANGUAGES, set_language)
    set_language(LANGUAGES[0])
    screens: list[Callable[[World], object]] = [
        partial(talk, portrait=portrait),
        open_shop,
        open_bag,
        open_options,
    ]
    for state, enter, keys in zip(
        SCREENS, screens, (("t", "pad_x"), ("p",), ("i", "pad_y"), ("o", "pad_start")), strict=True
    ):
        app.add_state(state, enter)
        app.input.bind(state, keys)
    app.add_system(answer_keys)


if __name__ == "__main__":
    app = App(title=NAME)
    build(app)
    load_options(app, NAME)
    app.run()
