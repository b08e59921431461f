"""`link` joins two Apps with no socket. Its network is as slow and as lossy as you ask."""

from collections.abc import Iterator

import pytest
from game import SHARED, Runner, build

from vitrail import App, Replicated, Transform, link


@pytest.fixture
def guest(app: App) -> Iterator[App]:
    with App(backend="none") as other:
        build(app)
        build(other)
        yield other


def points(app: App) -> dict[int, int]:
    return {shared.owner: runner.points for _, (shared, runner) in app.world.query(Replicated, Runner)}


def test_a_guest_scores_and_both_see_it(app: App, guest: App) -> None:
    net = link(app, guest, SHARED, latency=0.15, loss=0.1)

    guest.input.press("right")

    net.step_until(lambda: points(guest) == points(app) == {1: 0, 2: 1})


def test_a_guest_feels_no_delay(app: App, guest: App) -> None:
    net = link(app, guest, SHARED, latency=0.15)
    net.step(60)
    [own] = [place for _, (place, shared) in guest.world.query(Transform, Replicated) if shared.owner == 2]
    before = own.x

    guest.input.press("right")
    net.step()

    assert own.x > before


def test_a_guest_who_leaves_is_gone(app: App, guest: App) -> None:
    net = link(app, guest, SHARED)
    net.step_until(lambda: 2 in points(app))

    net.client.close()

    net.step_until(lambda: 2 not in points(app))
