"""The numbers by which keyboards name the places of the keys that type."""

from vitrail.framework.input.keys import US_CAPS

_PLACES = {cap: place for place, cap in US_CAPS.items()}


def _numbered(runs: dict[int, str]) -> dict[int, str]:
    return {first + offset: _PLACES[cap] for first, caps in runs.items() for offset, cap in enumerate(caps)}


# The PC's scan codes, which Windows reports as they are, and X11 with 8 added.
PC = _numbered(
    {0x02: "1234567890-=", 0x10: "qwertyuiop[]", 0x1E: "asdfghjkl;'`", 0x2B: "\\zxcvbnm,./", 0x56: "<"}
)
# Apple's virtual key codes, which despite their name are places.
MAC = _numbered({0x00: "asdfhgzxcv<bqweryt123465=97-80]ou[ip", 0x25: "lj'k;\\,/nm.", 0x32: "`"})
