"""Buying and selling, from two lists that scroll."""

from collections.abc import Callable
from functools import partial

from vitrail import Button, Column, Label, Panel, Picture, Scroll, Tabs, Widget, World
from vitrail.demos._market.art import FRAMES, ICONS
from vitrail.demos._market.goods import WARES, WORN, Traveller, coins, describe, heading, present


def open_shop(world: World) -> None:
    traveller = world.resources[Traveller]
    say, things = traveller.say, traveller.slots
    purse, refusal = Label(size=22), Label(size=16, color="#ff8d8d", align="center", grow=True)

    def line(name: str, price: int, trade: Callable[[], None]) -> Button:
        picture = Picture(ICONS, frame=FRAMES[name], width=40)
        content = traveller.row(picture, Label(say(name)), Widget(grow=True), Label(coins(price)))
        return Button(content=content, on_click=trade, tooltip=describe(traveller, name))

    def show() -> None:
        purse.text = coins(traveller.gold)
        for name, button in offers.items():
            button.opacity = 1 if WARES[name].price <= traveller.gold else 0.45
        pockets = [(number, name) for number, name in enumerate(things) if name and number >= WORN]
        owned.children = [
            line(name, WARES[name].price // 2, partial(sell, number, name)) for number, name in pockets
        ]

    def buy(name: str) -> None:
        if WARES[name].price > traveller.gold or all(things[WORN:]):
            refusal.text, refusal.opacity = (
                say("Your bag is full" if all(things[WORN:]) else "Not enough gold"),
                1,
            )
            world.tasks.tween(refusal, "opacity", 0, 2, "in")
        else:
            things[things.index(None, WORN)], traveller.gold = name, traveller.gold - WARES[name].price
            show()

    def sell(number: int, name: str) -> None:
        things[number], traveller.gold = None, traveller.gold + WARES[name].price // 2
        show()

    offers, owned = (
        {name: line(name, ware.price, partial(buy, name)) for name, ware in WARES.items()},
        Column(gap=4),
    )
    show()
    lists = {say("Buy"): Column(*offers.values(), gap=4), say("Sell"): owned}
    pages = Tabs({title: Scroll(each, height=310) for title, each in lists.items()})
    foot = traveller.row(purse, refusal, Button(say("Back"), world.states.pop))
    present(world, Panel(heading(say("Shop")), pages, foot, padding=28, width=520))
