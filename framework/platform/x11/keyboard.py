"""The keyboard on X11: the place of each key, the text that it types, and the layout."""

import locale
from ctypes import byref, c_int, c_uint, create_string_buffer
from typing import Any

from pyglet.libs.x11 import xlib

from vitrail.framework.platform import scancodes

_PLACES = {code + 8: place for code, place in scancodes.PC.items()}
_GROUP = 0x6000  # the bits of a key's state that say which of several layouts, as in "ru,us", is in use
_KEYPAD = range(0xFF80, 0xFFBA)
# AltGr is the right Alt key, and many layouts have a comma as the keypad's decimal point.
_SAME_KEY = {0xFE03: 0xFFEA, 0xFFAC: 0xFFAE}
# A dead key types nothing by itself. These are the accents of the symbols from dead_grave on.
_ACCENTS = dict(enumerate("`´^~¯˘˙¨˚˝ˇ¸˛", 0xFE50))

_caps: dict[int, dict[str, str]] = {}  # for each group; all windows share one connection, and its events


def key_caps(display: Any, window: int) -> dict[str, str]:
    event = xlib.XEvent()
    while xlib.XCheckTypedEvent(display, xlib.MappingNotify, byref(event)):
        xlib.XRefreshKeyboardMapping(byref(event.xmapping))
        _caps.clear()
    unused, state = (xlib.Window(), xlib.Window(), c_int(), c_int(), c_int(), c_int()), c_uint()
    xlib.XQueryPointer(display, window, *map(byref, unused), byref(state))
    group = state.value & _GROUP
    if group not in _caps:
        _caps[group] = {}
        for code, place in _PLACES.items():
            text, symbol = _look_up(xlib.XKeyEvent(display=display, keycode=code, state=group))
            _caps[group][place] = _ACCENTS.get(symbol, text)
    return _caps[group]


def text_and_symbol(input_context: Any, event: Any) -> tuple[str, int | str]:
    """Stands in for pyglet's, which raises on a key that types two characters, as Arabic's B does.

    Its symbol also follows Shift and the layout, so a key could go down as "2" and come up as "@".
    """
    text, symbol = _look_up(event.xkey)
    code = event.xkey.keycode  # 0 if the event only brings what a dead key has composed
    if symbol not in _KEYPAD:  # there, Num Lock must keep its say
        symbol = xlib.XLookupKeysym(event.xkey, 0)
    if xlib.XFilterEvent(event, event.xany.window) or event.type != xlib.KeyPress:
        text = ""
    elif input_context:
        buffer = create_string_buffer(1024)
        count = xlib.Xutf8LookupString(input_context, event.xkey, buffer, len(buffer), None, byref(c_int()))
        text = buffer.value[:count].decode(errors="ignore")
    return text, _PLACES.get(code) or _SAME_KEY.get(symbol, symbol) if code else 0


def _look_up(key_event: Any) -> tuple[str, int]:
    buffer, symbol = create_string_buffer(32), xlib.KeySym()
    count = xlib.XLookupString(key_event, buffer, len(buffer), byref(symbol), None)
    return buffer.raw[:count].decode(locale.getencoding(), "ignore"), symbol.value
