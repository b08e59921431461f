"""A player of Lantern, with the keys and the mouse. It is a generator, which yields once for each frame."""

import math

from vitrail import UI, NavMesh, Transform, Vec3
from vitrail.demos.lantern import plan
from vitrail.demos.lantern.components import Hero, Moth, Offer, Sky
from vitrail.demos.lantern.journey import HOURS, Journey
from vitrail.demos.lantern.scenery.ground import on_ground
from vitrail.demos.lantern.systems.hero import feet
from vitrail.demos.lantern.systems.puzzles import pool_of

LEVEL = Vec3(1, 0, 1)


class Lamplighter:
    """`hands` has `press`, `release` and `move_mouse`, as `app.input` has."""

    def __init__(self, app, hands=None):
        self.world, self.hands = app.world, hands or app.input
        self._steps = self.whole_game()

    def __call__(self, app):
        next(self._steps, None)

    @property
    def journey(self):
        return self.world.resources[Journey]

    def tap(self, *keys):
        for key in keys:
            self.hands.press(key)
            yield
            self.hands.release(key)
            yield

    def choose(self, words):
        """Tabs to the button that begins with these words."""
        for _ in range(9):
            (menu,) = (ui for _, (ui,) in self.world.query(UI) if ui.modal and ui.visible)
            if str(getattr(menu.focus, "text", "")).startswith(words):
                return (yield from self.tap("enter"))
            yield from self.tap("tab")
        raise AssertionError(f"There is no button for {words!r}.")

    def go(self, goal, offer=None):
        """Until the prompt begins with those words, and then it presses E. It swings at any moth."""
        world, corners = self.world, []
        for frame in range(4000):
            here = feet(world)
            if world.resources[Offer].words.startswith(offer) if offer else (goal - here).length < 1:
                break
            if frame % 15 == 0:
                corners = [
                    *(Vec3(*each) for each in world.resources[NavMesh].path(here, goal, reach=3)),
                    goal,
                ]
            while len(corners) > 1 and ((corners[0] - here) * LEVEL).length < 0.55:
                del corners[0]
            way, camera = corners[0] - here, world.resources[Hero].camera
            left = (math.degrees(math.atan2(-way.x, -way.z)) - camera.yaw + 180) % 360 - 180
            turn = max(min(left, 500 * world.time.dt), -500 * world.time.dt)
            x, y = world.input.mouse_position
            self.hands.move_mouse((x - turn / camera.sensitivity, y))
            (self.hands.press if abs(left - turn) < 40 else self.hands.release)("w")
            is_near = any(
                not moth.fright and (place.position - here).length < 2.5
                for _, (place, moth) in world.query(Transform, Moth)
            )
            (self.hands.press if is_near and not world.input.held("space") else self.hands.release)("space")
            yield
        else:
            raise AssertionError(f"It is stuck at {here} on its way to {offer or goal}.")
        self.hands.release("w")
        self.hands.release("space")
        if offer:
            yield from self.tap("e")

    def glaze(self, name, *choices):
        opening = plan.WINDOWS[name].opening
        side = {
            "wayside arch": (0, -1),
            "cloister window": (-1, 0),
            "east window": (-1, 0),
            "south window": (0, -1),
        }.get(name, (1, 0))
        yield from self.go(
            on_ground(opening.spot) + Vec3(side[0], 0, side[1]), f"Change the glass in the {name}"
        )
        for each in (*choices, "Done"):
            yield from self.choose(each)

    def wait_for(self, hour):
        while HOURS[self.journey.hour] != hour:
            yield from self.go(on_ground(plan.SUNDIAL), "Turn the sundial")
        while self.world.resources[Sky].hour != self.journey.hour:
            yield

    def carry(self, color, window, spot, offer, is_done):
        """It goes back for more if a moth gets the light."""
        while not is_done():
            if self.journey.light != color:
                yield from self.go(
                    pool_of(self.world, plan.WINDOWS[window].opening), f"Fill the lantern with {color}"
                )
            yield from self.go(spot, offer)

    def unseal(self, door, window, outside):
        opening, color = plan.DOORS[door].opening, plan.DOORS[door].light
        spot = on_ground(opening.spot) + outside
        yield from self.carry(color, window, spot, f"Open the {color}", lambda: door in self.journey.opened)

    def light(self, color, window):
        spot = on_ground(plan.LAMPS[color])
        yield from self.carry(color, window, spot, f"Light the {color}", lambda: color in self.journey.lit)

    def read(self, title):
        yield from self.go(on_ground(plan.PAGE_SPOTS[title]), "Read the page")
        yield from self.choose("Close")

    def whole_game(self):
        yield from self.go(on_ground(plan.GLAZIER), "Talk")
        for reply in ("Go on", "Go on", "Take the pane"):
            yield from self.choose(reply)
        yield from self.read("A novice's note")
        yield from self.glaze("wayside arch", "Put in the gold")
        yield from self.unseal("gate", "wayside arch", (0, 0, 1))
        yield from self.glaze("wayside arch", "Take out the gold")
        yield from self.go(on_ground(plan.PANE_SPOTS["cyan"]), "Take the cyan")
        yield from self.read("The gardener's list")
        yield from self.glaze("cloister window", "Put in the cyan")
        yield from self.wait_for("morning")
        yield from self.unseal("library door", "cloister window", (1, 0, 0))
        yield from self.glaze("cloister window", "Take out the cyan")
        yield from self.wait_for("evening")
        yield from self.read("On the mixing of light")
        yield from self.glaze("double window", "Put in the gold", "Put in the cyan")
        yield from self.unseal("belfry door", "double window", (1, 0, 0))
        yield from self.go(on_ground(plan.PANE_SPOTS["rose"]), "Take the rose")
        yield from self.read("The ringer's diary")
        yield from self.read("The last entry")
        yield from self.glaze("double window", "Take out the gold", "Take out the cyan", "Put in the rose")
        yield from self.unseal("nave door", "double window", (0, 0, 1))
        yield from self.glaze("double window", "Take out the rose")
        yield from self.glaze("west window", "Put in the gold")
        yield from self.light("red", "west window")
        yield from self.glaze("east window", "Put in the rose")
        yield from self.glaze("south window", "Put in the cyan")
        yield from self.wait_for("morning")
        yield from self.light("blue", "east window")
        yield from self.wait_for("noon")
        yield from self.light("green", "south window")
