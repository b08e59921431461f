"""The inventory, and moving panes between it and a window."""

from functools import partial

from vitrail import UI, Button, Column, Grid, Label, Panel, Row, Span, Texture, World
from vitrail.demos.lantern import plan, story
from vitrail.demos.lantern.art import icons, palette, sounds
from vitrail.demos.lantern.art.icons import heading
from vitrail.demos.lantern.journey import Journey, through
from vitrail.demos.lantern.systems.puzzles import show_journey


def open_bag(world: World, shown: str | None = None) -> None:
    journey, about = world.resources[Journey], Label(size=17, width=330)
    things: dict[str, tuple[Texture, str]] = {}
    for pane in journey.panes:
        where = next(
            (f" It is in the {name}." for name, panes in journey.windows.items() if pane in panes), ""
        )
        things[f"The {pane} pane"] = icons.PANES[pane], story.PANE_NOTES[pane] + where
    things |= {title: (icons.PAGE, story.PAGES[title]) for title in journey.pages}

    def show(name: str) -> None:
        about.text = [Span(name, palette.BRASS, size=20, bold=True), "\n", things[name][1]]
        for each, slot in slots.items():
            slot.selected = each == name

    slots = {
        name: Button(on_click=partial(show, name), icon=icon, width=64, height=64)
        for name, (icon, _) in things.items()
    }
    for pane in set(journey.panes) - set(journey.bag):
        slots[f"The {pane} pane"].opacity = 0.45
    empty = [Button(enabled=False, width=64, height=64) for _ in range(9 - len(slots))]
    count = Label(f"Pages found: {len(journey.pages)} of {len(plan.PAGE_SPOTS)}", 15, grow=True)
    pockets = Row(Grid(*slots.values(), *empty, columns=3, gap=6), about, gap=20, align="start")
    screen = UI(
        Panel(
            heading("Satchel"), pockets, Row(count, close := Button("Close", world.states.pop)), padding=24
        ),
        modal=True,
    )
    world.spawn(screen)
    about.text = "There is nothing in it yet."
    if things:
        show(shown or next(iter(things)))
    if shown:
        screen.focus = close


def open_window(world: World, name: str) -> None:
    journey, capacity, leaded = (
        world.resources[Journey],
        plan.WINDOWS[name].capacity,
        plan.WINDOWS[name].leaded,
    )
    panes, result = journey.windows[name], Label(size=17, align="center", width=420)

    def move(pane: str) -> None:
        """Into a window that is full, it goes in place of the oldest."""
        source, target = (panes, journey.bag) if pane in panes else (journey.bag, panes)
        source.remove(pane)
        target.append(pane)
        if len(panes) > capacity:
            journey.bag.append(panes.pop(0))
        world.audio.play(sounds.CLINK)
        show_journey(world)
        show()

    def show() -> None:
        for pane, button in buttons.items():
            button.text, button.selected = (
                f"{'Take out' if pane in panes else 'Put in'} the {pane} pane",
                pane in panes,
            )
        color = through([*panes, leaded] if leaded else panes)
        result.text = [
            "Sun through it will be ",
            Span(color or "plain", palette.LIGHTS.get(color or ""), bold=True),
            ".",
        ]

    at_hand = [pane for pane in icons.PANES if pane in panes + journey.bag]
    buttons = {pane: Button(on_click=partial(move, pane), icon=icons.PANES[pane]) for pane in at_hand}
    show()
    facts = f"It has {leaded} glass already, and" if leaded else "It has"
    facts += f" room for {'two panes' if capacity > 1 else 'one pane'}." + " You have none with you." * (
        not at_hand
    )
    choices = Column(*buttons.values(), Button("Done", world.states.pop), align="stretch")
    words = Label(facts, 16, align="center", width=420)
    world.spawn(UI(Panel(heading(f"The {name}"), words, result, choices, padding=24), modal=True))
