"""What the player's keys and clicks do to one control."""

from typing import Any

from vitrail.components.widgets import Button, Checkbox, Control, Slider, TextField
from vitrail.systems.ui.boxes import Style
from vitrail.systems.ui.painting import FIELD_PADDING, track_of

EDITING_KEYS = "left", "right", "home", "end", "backspace", "delete"


def activate(control: Control) -> None:
    match control:
        case Button(on_click=clicked) if clicked is not None:
            clicked()
        case Checkbox():
            _change(control, "checked", not control.checked)
        case TextField(on_submit=submitted) if submitted is not None:
            submitted(control.text)


def point_at(control: Control, x: float, style: Style) -> None:
    """The mouse is down on it."""
    if isinstance(control, Slider):
        start, travel = track_of(control, style)
        _slide(control, control.low + (x - start) / travel * (control.high - control.low))
    elif isinstance(control, TextField):
        along = x - control.rect.x - style.px(FIELD_PADDING) + control._scroll
        places = range(len(control.text) + 1)
        _move_caret(
            control, min(places, key=lambda each: abs(style.font.getlength(control.text[:each]) - along))
        )


def nudge(slider: Slider, way: int) -> None:
    _slide(slider, slider.value + way * (slider.step or (slider.high - slider.low) / 20))


def edit(field: TextField, key: str) -> None:
    text, caret = field.text, min(field._caret, len(field.text))
    if key in ("backspace", "delete"):
        start = caret - (key == "backspace")
        if start >= 0:
            _move_caret(field, start)
            _change(field, "text", text[:start] + text[start + 1 :])
    else:
        _move_caret(field, {"left": caret - 1, "right": caret + 1, "home": 0, "end": len(text)}[key])


def insert(field: TextField, typed: str) -> None:
    text, caret = field.text, min(field._caret, len(field.text))
    typed = typed[: max(field.max_length - len(text), 0)]
    field._caret = caret + len(typed)
    _change(field, "text", text[:caret] + typed + text[caret:])


def _move_caret(field: TextField, place: int) -> None:
    place = min(max(place, 0), len(field.text))
    if place != field._caret:
        field._caret = place
        field._touch()


def _slide(slider: Slider, value: float) -> None:
    if slider.step is not None:
        value = slider.low + round((value - slider.low) / slider.step) * slider.step
    _change(slider, "value", min(max(round(value, 12), slider.low), slider.high))


def _change(control: Any, name: str, value: object) -> None:
    if getattr(control, name) != value:
        setattr(control, name, value)
        if control.on_change is not None:
            control.on_change(value)
