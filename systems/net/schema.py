"""The classes that two games have agreed to send. A peer can name no other."""

import types
import typing
from collections.abc import Iterable
from typing import Any, NamedTuple

from vitrail.components.net import Replicated
from vitrail.components.transform import Transform
from vitrail.framework import checks
from vitrail.framework.ecs.block import AnyField
from vitrail.framework.ecs.columnar import Shared
from vitrail.framework.errors import ArgumentError
from vitrail.framework.reflection.registry import describe
from vitrail.systems.scenes.classes import class_name, is_savable

POSE: tuple[AnyField, ...] = Transform.position, Transform.rotation, Transform.scale


class ComponentSchema(NamedTuple):
    """A Columnar's `fields` travel as columns. A record is first sent whole, as it is saved."""

    type: Any
    fields: list[AnyField]
    is_record: bool
    hidden: list[AnyField]  # a change in one of these has it sent whole again
    is_immutable: bool


class Schema:
    def __init__(self, components: Iterable[type], messages: Iterable[type]) -> None:
        components = [Replicated, *checks.instance("components", components, Iterable)]
        self.kinds = list(map(_kind, _listed("components", components)))
        self.messages = _listed("messages", messages)
        for each in self.messages:
            if not describe(each).is_record or describe(each).columns:
                checks.refuse("Each of messages", "a dataclass of your own", each)
        self.message_types = _reachable(self.messages)
        self.component_types = _reachable([each.type for each in self.kinds])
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
        names = self.classes.keys() | theirs.keys()
        for name in sorted(names, key=lambda each: (" listed in " in each, each)):
            if name not in self.classes or name not in theirs:
                return f"only the {'server' if name in self.classes else 'client'} has {name[:100]}"
            if self.classes[name] != theirs[name]:
                return f"{name} has other fields on the server: {self.classes[name]}"
        return None


def _layout(kind: type) -> str:
    """Its fields and their types, without the modules' names, which differ with how a game is started."""
    descriptor = describe(kind)
    if descriptor.form == "keywords":
        return " ".join(descriptor.kept["sent"])
    hints = {name: _hint_name(descriptor.hints[name]) for name in descriptor.kept["sent"]}
    for name in hints.keys() & descriptor.columns.keys():
        column = descriptor.columns[name]
        hints[name] = f"{type(column).__name__}{column.shape}{descriptor.fields[name].range or ''}"
    return ", ".join(f"{name}: {hint}" for name, hint in hints.items())


def _hint_name(hint: Any) -> str:
    parts, origin = ", ".join(map(_hint_name, typing.get_args(hint))), typing.get_origin(hint)
    if origin in (typing.Union, types.UnionType):
        return f"Union[{parts}]"
    return f"{_hint_name(origin)}[{parts}]" if origin else str(getattr(hint, "__name__", hint))


def _listed(name: str, given: Iterable[type]) -> list[Any]:
    kinds = checks.instance(name, given, Iterable)
    return sorted({checks.instance(f"Each of {name}", each, type) for each in kinds}, key=class_name)


def _kind(kind: type) -> ComponentSchema:
    descriptor = describe(kind)
    is_component = descriptor.role in ("component", "asset") if descriptor.name else is_savable(kind)
    if not (is_component and descriptor.is_sent):
        raise ArgumentError(
            f"{kind.__name__} cannot be replicated. A Columnar or a dataclass can, but no UI or Camera."
        )
    columns = [(each, descriptor.fields[name].sent) for name, each in descriptor.columns.items()]
    return ComponentSchema(
        kind,
        [each for each, sent in columns if sent is True],
        not columns or descriptor.has_own_format,
        [each for each, sent in columns if sent == "whole"],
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
            waiting += [each.hint for each in describe(hint).kept["sent"].values() if is_savable(hint)]
    return found
