"""The classes that two games have agreed to send. A peer can name no other."""

import types
import typing
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from vitrail.components.animation.animator import Animator
from vitrail.components.morph import Morph
from vitrail.components.net import Replicated
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.columnar import Shared, hidden_fields
from vitrail.framework.errors import ArgumentError
from vitrail.framework.reflection.registry import describe
from vitrail.systems.scenes.classes import class_name, is_savable

_NEVER = "UI", "Camera", "Origin"  # they hold what is each player's own, or a file
_UNSENT = Replicated.range, Replicated.only  # who else is shown an entity is no player's business
# Private columns of floats that a game sets. Other private floats are a system's workings, and never travel.
_PRIVATE_FIELDS = (hidden_fields(Animator).layer_clocks,)
_PRIVATE_STATE = hidden_fields(Animator).layer_choices, hidden_fields(Morph).weights
POSE: tuple[AnyField, ...] = Transform.position, Transform.rotation, Transform.scale


class Kind(NamedTuple):
    """A Columnar's `fields` travel as columns. A record is first sent whole, as it is saved."""

    type: Any
    fields: list[AnyField]
    is_record: bool
    hidden: list[AnyField]  # a change in one of these has it sent whole again
    is_immutable: bool


class Schema:
    def __init__(self, components: Iterable[type], messages: Iterable[type]) -> None:
        self.kinds = list(
            map(
                _kind,
                _listed("components", [Replicated, *checks.instance("components", components, Iterable)]),
            )
        )
        self.messages = _listed("messages", messages)
        for each in self.messages:
            if not describe(each).is_record or describe(each).columns:
                checks.refuse("Each of messages", "a dataclass of your own", each)
        self.message_types, self.component_types = (
            _reachable(self.messages),
            _reachable([each.type for each in self.kinds]),
        )
        self.classes = {
            f"the {word} {name}": _layout(each)
            for word, named in (("component", self.component_types), ("message", self.message_types))
            for name, each in named.items()
        }
        # Classes go by their places in these lists.
        self.classes |= {f"{class_name(each.type)} listed in components": "" for each in self.kinds}
        self.classes |= {f"{class_name(each)} listed in messages": "" for each in self.messages}

    def difference(self, theirs: dict[str, str]) -> str | None:
        """From a client's."""
        for name in sorted(
            self.classes.keys() | theirs.keys(), key=lambda each: (" listed in " in each, each)
        ):
            if name not in self.classes or name not in theirs:
                return f"only the {'server' if name in self.classes else 'client'} has {name[:100]}"
            if self.classes[name] != theirs[name]:
                return f"{name} has other fields on the server: {self.classes[name]}"
        return None


def _layout(kind: type) -> str:
    """Its fields and their types, without the modules' names, which differ with how a game is started."""
    descriptor = describe(kind)
    if descriptor.is_built_in:
        return " ".join(descriptor.fields)
    hints = {name: _hint_name(hint) for name, hint in descriptor.fields.items()}
    hints |= {name: f"{type(each).__name__}{each.shape}" for name, each in descriptor.columns.items()}
    return ", ".join(f"{name}: {hint}" for name, hint in hints.items())


def _hint_name(hint: Any) -> str:
    parts, origin = ", ".join(map(_hint_name, typing.get_args(hint))), typing.get_origin(hint)
    if origin in (typing.Union, types.UnionType):
        return f"Union[{parts}]"
    return f"{_hint_name(origin)}[{parts}]" if origin else str(getattr(hint, "__name__", hint))


def _listed(name: str, given: Iterable[type]) -> list[Any]:
    found = {
        checks.instance(f"Each of {name}", each, type) for each in checks.instance(name, given, Iterable)
    }
    return sorted(found, key=class_name)


def _kind(kind: type) -> Kind:
    descriptor = describe(kind)
    is_sendable = (
        descriptor.role in ("component", "asset") and kind.__name__ not in _NEVER
        if descriptor.is_built_in
        else is_savable(kind)
    )
    if not is_sendable:
        raise ArgumentError(
            f"{kind.__name__} cannot be replicated. A Columnar or a dataclass can, but no UI or Camera."
        )
    is_record, columns = not descriptor.columns or descriptor.has_own_format, descriptor.columns
    fields = [
        each
        for name, each in columns.items()
        if each in _PRIVATE_FIELDS or not (each in _UNSENT or (is_record and name[0] == "_"))
    ]
    hidden = [
        each
        for name, each in columns.items()
        if each in _PRIVATE_STATE
        or (is_record and name[0] == "_" and each.dtype in (object, np.int64) and name != "_ground")
    ]
    return Kind(
        kind,
        fields,
        is_record,
        hidden,
        issubclass(kind, Shared) or descriptor.is_frozen or (descriptor.is_record and not descriptor.fields),
    )


def _reachable(kinds: list[Any]) -> dict[str, type]:
    """With the game's own classes that their fields are annotated with."""
    found: dict[str, type] = {}
    waiting = list(kinds)
    for hint in waiting:
        waiting += typing.get_args(hint)
        if isinstance(hint, type) and (hint in kinds or is_savable(hint)) and hint not in found.values():
            if found.setdefault(class_name(hint), hint) is not hint:
                raise ArgumentError(
                    f"Two classes that would be sent are called {class_name(hint)}. Rename one."
                )
            waiting += () if describe(hint).is_built_in else describe(hint).fields.values()
    return found
