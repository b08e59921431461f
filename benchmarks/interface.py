"""What a large UI costs against a small one."""

import numpy as np
from timing import heading, in_turn, row

from vitrail import UI, App, Bar, Button, Camera, Column, Grid, Label, Scroll, Transform, World

SIZE = 1280, 720


def scrolling(count, by_keys=False):
    """A notch of the wheel, or a press of a key, in every step. It turns round at the ends."""
    app = App(SIZE, backend="none")
    scroll = Scroll(Column(*(Button(f"Row {number}") for number in range(count))), height=400)
    app.world.spawn(UI(scroll, modal=True))
    app.input.move_mouse((640, 360))
    app.step()
    end, way = (scroll.child.rect.height - 400), [1]

    def step():
        way[0] = 1 if scroll.top <= 0 else -1 if scroll.top >= end else way[0]
        if by_keys:
            app.input.press("down")
            app.input.release("down")
        else:
            app.input.scroll(-way[0])
        app.step()

    return step


def changing(count, in_grid):
    app, labels = App(SIZE, backend="none"), [Label(f"{number:04}", 10) for number in range(count)]
    app.world.spawn(UI(Grid(*labels, columns=32, gap=2) if in_grid else Column(*labels), anchor="top"))
    app.add_system(
        lambda world, dt: setattr(labels[3], "text", str(world.time.frame % 10 ** (1 + world.time.frame % 3)))
    )
    return app.step


def followers(count):
    app = App(SIZE, backend="none")
    world: World = app.world
    world.spawn(eye := Transform((0, 0, 40)), Camera())
    for entity in world.spawn_many(Transform.many(position=world.random.uniform(-15, 15, (count, 3)))):
        world.spawn(UI(Bar(0.5, width=40, height=6), follow=entity))
    app.add_system(lambda world, dt: setattr(eye, "x", np.sin(world.time.elapsed)))
    return app


heading()
row(
    "Step of a list of 10,000 rows under the wheel, against 30",
    *in_turn(scrolling(10_000), scrolling(30)),
    1.5,
)
row("The same, as the focus moves", *in_turn(scrolling(10_000, True), scrolling(30, True)), 1.5)
row(
    "Step that changes one label in a column of 1,000, against 100",
    *in_turn(changing(1000, False), changing(100, False)),
)
row("The same in a grid, with all of them on the screen", *in_turn(changing(1000, True), changing(100, True)))
row(
    "Step with 500 bars that follow entities, against 50",
    *in_turn((many := followers(500)).step, followers(50).step),
)
print(f"\nThe 500 bars are {str(many.frame.overlay).count('draw')} draw.")
