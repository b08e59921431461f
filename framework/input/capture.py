"""A wait for the player's next key, as on a screen that rebinds."""

from collections.abc import Callable
from dataclasses import dataclass

from vitrail.framework.flow.states import EnteredState, StateStack


@dataclass
class KeyCapture:
    """It belongs to the state that was current when it began, and is over once that is left."""

    then: Callable[[str], object]
    cancel: tuple[str, ...]
    on_cancel: Callable[[], object] | None
    _owner: EnteredState | None = None
    _has_owner: bool = False

    def is_over(self, states: StateStack) -> bool:
        # After `states.switch("rebind")`, a wait is meant for that state, so it finds its owner there.
        if not self._has_owner and not states.requests:
            self._owner, self._has_owner = states.top, True
        return states.has_left(self._owner)
