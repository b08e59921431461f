"""A game that notes all that it can see of the keyboard and the window, for recordings of version 2."""

from dataclasses import dataclass, field

import vitrail as v


@dataclass
class Notes:
    seen: list = field(default_factory=list)


def build(app):
    world, keys, window = app.world, app.input, app.world.window
    notes, window.confirm_close = world.resources.add(Notes([window.clipboard])), True

    def watch(world, dt):
        note = [keys.label("physical_w"), keys.held("physical_w"), *keys.pressed_keys, window.size]
        note += [name for name in ("fullscreen", "focused", "minimized") if getattr(window, name)]
        note += ["close"] * len(world.events.read(v.CloseRequested))
        if keys.just_pressed("v"):
            note.append(window.clipboard)
            window.clipboard = "overwritten"
        notes.seen.append(note)

    app.add_system(watch)


def play(app):
    window = app.world.window
    app.input.set_layout({"physical_w": "z", "physical_z": "w"})
    window.clipboard = "ключ"
    v.tap(app, "physical_w", "v")
    window.fullscreen, window.focused, window.size = True, False, (200, 100)
    app.step()
    app.resize(0, 0)
    window.request_close()
    app.step()
