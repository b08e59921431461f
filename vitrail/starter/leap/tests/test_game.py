"""The `app` fixture comes with Vitrail. It needs no display, and time passes only when it is stepped."""

from main import Fox, build

from vitrail import App, Transform, World, explore, step_until, tap


def test_running_right_takes_a_star(app: App) -> None:
    build(app)
    [(_, (fox,))] = app.world.query(Fox)

    app.input.press("right")

    step_until(app, lambda: fox.stars == 1)


def test_a_jump_goes_up_and_comes_down(app: App) -> None:
    build(app)
    [(_, (place, _))] = app.world.query(Transform, Fox)
    app.step(30)
    floor = place.y

    tap(app, "space")

    step_until(app, lambda: place.y > floor + 3)
    step_until(app, lambda: place.y < floor + 0.01)


def test_no_way_of_playing_loses_the_fox() -> None:
    def is_in_the_level(world: World) -> bool:
        return all(place.y > -16 for _, (place, _) in world.query(Transform, Fox))

    explore(build, is_in_the_level, frames=120, runs=5)
