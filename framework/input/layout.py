"""Which name and which label each key has on the player's keyboard layout."""

import string
from collections.abc import Mapping

from vitrail.framework.input.keys import US_CAPS, US_NAMES

_LATIN_LETTERS = 13  # a layout with this many of a to z is Latin; most have all 26, and the others none


class KeyboardLayout:
    """`caps` has what each physical key types with no modifier. One that is left out is as in the US."""

    def __init__(self, caps: Mapping[str, str]) -> None:
        self.caps = {place: cap for place, cap in caps.items() if cap != US_CAPS[place]}
        self._all_caps = US_CAPS | self.caps
        self._places = _places_by_name(self._all_caps)
        self._names = {place: name for name, place in self._places.items()}

    def place(self, key: str) -> str:
        """The physical key that has this name. Any other key is given back as it is."""
        return self._places.get(key, key)

    def name(self, key: str) -> str:
        """A physical key's plain name, if it has one. Any other key is given back as it is."""
        return self._names.get(key, key)

    def label(self, key: str) -> str:
        place = self.place(key)
        if place not in US_CAPS:  # it types nothing, or no key of this layout has the name
            return US_CAPS.get(f"physical_{key}", key.replace("_", " ")).title()
        name, cap = self.name(place), self._all_caps[place] or US_CAPS[place]
        if name.isdigit():  # a French cap has both "&" and "1"
            return name
        return cap.upper() if len(cap.upper()) == len(cap) else cap  # "ß" is not "SS"


def _places_by_name(caps: Mapping[str, str]) -> dict[str, str]:
    by_place = [(US_NAMES[cap], place) for place, cap in US_CAPS.items() if cap in US_NAMES]
    if len(set(caps.values()) & set(string.ascii_lowercase)) < _LATIN_LETTERS:
        return dict(by_place)
    by_cap = [(US_NAMES[cap], place) for place, cap in caps.items() if cap in US_NAMES]
    # The strongest claim comes first. The top row is digits even where those need Shift, as in France.
    claims = [
        *((name, place) for name, place in by_cap if len(name) == 1),
        *((name, place) for name, place in by_place if name.isdigit()),
        *by_cap,
        *by_place,
    ]
    places: dict[str, str] = {}
    for name, place in claims:
        if name not in places and place not in places.values():
            places[name] = place
    return places
