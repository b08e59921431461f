from dataclasses import dataclass

import pytest
from scenes import RED, picture
from ui import show

from vitrail import App, Bar, Column, Control, VitrailError, Widget, click, load_scene, save_scene, tap


@dataclass
class Pips(Control):
    count: int = 1

    def measure(self, style, parts):
        return style.px(10 * self.count), style.px(10)

    def paint(self, canvas):
        canvas.box(canvas.rect, "red")

    def handle(self, event):
        if is_used := event.kind == "click" or event.key == "right":
            self.change("count", self.count + 1)
        return is_used


class Diagonal(Widget):
    def __init__(self, *steps, **options):
        super().__init__(**options)
        self.steps = steps

    def parts(self):
        return self.steps

    def measure(self, style, parts):
        return parts.sizes.sum(axis=0)

    def arrange(self, style, size, parts):
        return [(*end - own, *own) for end, own in zip(parts.sizes.cumsum(axis=0), parts.sizes, strict=True)]


def test_one_class_is_measured_painted_worked_saved_and_restored(gl, tmp_path):
    first, second = Pips(), Pips()  # which a dataclass takes to be equal
    ui = show(gl, Column(first, second, align="start"), modal=True)
    kept = gl.world.checkpoint()

    click(gl, second)
    tap(gl, "right", "enter", "up")
    assert (first.count, second.count, ui.focus is first) == (1, 4, True)
    assert (picture(gl) == RED).all(axis=2).sum() == 500
    save_scene(gl.world, tmp_path / "a.json")
    with App((320, 240), backend="offscreen") as other:
        load_scene(other.world, tmp_path / "a.json")
        assert (picture(other) == RED).all(axis=2).sum() == 500
    gl.world.restore(kept)
    assert (picture(gl) == RED).all(axis=2).sum() == 200


def test_a_container_of_ones_own_places_its_parts(app):
    steps = Bar(width=10, height=5), Bar(width=20, height=7)
    show(app, diagonal := Diagonal(*steps), anchor="top_left")

    steps[0].width = 12
    app.step()

    assert (steps[1].rect, diagonal.rect.size) == ((12, 5, 20, 7), (32, 12))


def test_a_wrong_arrangement_names_the_class_and_a_mended_one_recovers(app):
    class Wrong(Diagonal):
        def arrange(self, style, size, parts):
            return [(0, 0, 9, 9)]

    with pytest.raises(VitrailError, match=r"Wrong\.arrange must give"):
        show(app, Column(wrong := Wrong(Bar(), bar := Bar())))
    wrong.steps = (bar,)
    app.step()

    assert bar.rect.size == (9, 9)


def test_a_tree_that_is_too_deep_is_refused(app):
    widget = Bar()
    for _ in range(5000):
        widget = Column(widget)

    with pytest.raises(VitrailError, match="more than 100 deep"):
        show(app, widget)
