"""A bag whose things can be dragged from slot to slot."""

from functools import partial

from vitrail import Bar, Button, Column, Grid, Label, Panel, Scroll, Tabs, TextField, World
from vitrail.demos._market.art import FRAMES, ICONS, SLOT
from vitrail.demos._market.goods import WARES, WORN, Traveller, coins, describe, heading, present


def open_bag(world: World) -> None:
    traveller = world.resources[Traveller]
    say, things, strength, might = (
        traveller.say,
        traveller.slots,
        Label(size=16, align="center"),
        Bar(0, width=120),
    )

    def show() -> None:
        for number, (slot, name) in enumerate(zip(slots, things, strict=True)):
            slot.icon, slot.frame = (ICONS, FRAMES[name]) if name else (None, 0)
            slot.drag, slot.tooltip = (number, describe(traveller, name)) if name else (None, None)
        total = sum(WARES[name].strength for name in things[:WORN] if name)
        strength.text = f"{say('Strength')} {total}"
        world.tasks.tween(might, "value", total / 20, 0.3, "out")

    def swap(here: int, there: int) -> None:
        things[here], things[there] = things[there], things[here]
        show()

    slots = [Button(skin=SLOT, width=68, height=68, on_drop=partial(swap, n)) for n in range(len(things))]
    show()
    worn = Column(
        Label(say("Equipped"), 16), *slots[:WORN], strength, might, align="center", gap=6, width=130
    )
    pockets = Scroll(Grid(*slots[WORN:], columns=5, gap=6), height=300)
    write = partial(setattr, traveller, "journal")
    journal = TextField(traveller.journal, say("Write a note…"), 2000, write, lines=12)
    pages = Tabs({say("Bag"): traveller.row(worn, pockets, gap=16), say("Journal"): journal})
    hint = Label(say("Drag, or press Space or X"), 14, "#b7a8c4", "center", grow=True)
    foot = traveller.row(Label(coins(traveller.gold)), hint, Button(say("Back"), world.states.pop))
    present(world, Panel(heading(say("Traveller")), pages, foot, padding=28))
