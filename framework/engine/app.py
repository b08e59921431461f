"""The part of an App that features are given: a world, its systems and its states."""

from collections.abc import Callable, Iterable
from typing import Any, Self, TypeAlias, TypedDict, TypeVar, Unpack, overload

from vitrail.framework import checks
from vitrail.framework.ecs.esper_world import Processor
from vitrail.framework.ecs.queries import type_tuple
from vitrail.framework.ecs.schedule import Entry, Stage, system_name
from vitrail.framework.engine.frame_loop import FrameLoop
from vitrail.framework.engine.world import World
from vitrail.framework.flow.states import StateDefinition, StateStack
from vitrail.framework.reflection.discovery import note_closure
from vitrail.framework.reflection.registry import Transient

System: TypeAlias = Callable[[World, float], object] | Processor
S = TypeVar("S", bound=System)
InStates: TypeAlias = str | tuple[str, ...] | list[str] | set[str] | None


class _Options(TypedDict, total=False):
    before: System | str | Iterable[System | str]
    after: System | str | Iterable[System | str]
    needs: type | Iterable[type]
    name: str


class BaseApp(checks.Strict, Transient):
    __slots__ = ("__weakref__", "_features", "_loop", "_world")

    def __init__(self, world: World) -> None:
        self._world, self._loop = world, FrameLoop(world)
        self._features: list[object] = []

    @property
    def world(self) -> World:
        return self._world

    @property
    def schedule(self) -> str:
        """Print it to see each stage's systems, in the order that they run."""
        return str(self._loop.schedule)

    def install(self, feature: Callable[[Self], object]) -> None:
        """Call `feature(app)`, unless it was installed before. A feature may install those that it needs."""
        if checks.function("A feature", feature, "app") not in self._features:
            self._features.append(feature)
            try:
                feature(self)
            except BaseException:
                self._features.remove(feature)
                raise

    @overload
    def add_system(
        self, system: S, stage: Stage = "update", state: InStates = None, **options: Unpack[_Options]
    ) -> S: ...
    @overload
    def add_system(
        self, *, stage: Stage = "update", state: InStates = None, **options: Unpack[_Options]
    ) -> Callable[[S], S]: ...
    def add_system(
        self, system: Any = None, stage: Stage = "update", state: InStates = None, **options: Unpack[_Options]
    ) -> Any:
        """Run a function of `(world, dt)`, or an `esper.Processor`. It also works as a decorator.

        The stages are "first", "fixed" (60 times a game second), "update", "late" and "last". Within one,
        systems run in the order they were added, unless `before` or `after` gives other systems, or their
        `name`s. With a `state`, or several, it runs only while that is the current one. With `needs`, it runs
        only while some entity has one of those components, or the world has it as a resource.
        """
        keywords = ["system", "stage", "state", *_Options.__annotations__]
        checks.known_keywords("App.add_system()", options, keywords)
        checks.option("stage", stage, Stage)
        stack = self._world.resources[StateStack]
        states = None if state is None else frozenset(map(stack.known, _listed(state)))
        if system is None:
            return lambda decorated: self.add_system(decorated, stage, state, **options)
        name = checks.instance("name", options.get("name", system_name(system)), str)
        if not isinstance(system, Processor):
            if isinstance(system, type) or not callable(system):
                checks.refuse("A system", "a function of (world, dt) or an esper.Processor instance", system)
            checks.function(f"The system {name}", system, "world", "dt")
        before, after = _listed(options.get("before")), _listed(options.get("after"))
        for each in (*before, *after):
            if isinstance(each, type) or not (callable(each) or isinstance(each, str | Processor)):
                checks.refuse(
                    "What `before` and `after` take", "a system or its name, or a list of those", each
                )
        needs = frozenset(type_tuple("needs", _listed(options.get("needs"))))
        self._loop.add(Entry(system, name, stage, states, needs, before, after))
        note_closure(system)
        return system

    def remove_system(self, system: System) -> None:
        if isinstance(system, str):
            checks.refuse("What is removed", "the system itself", system)
        self._loop.schedule.remove(system)

    @checks.keywords
    def add_state(
        self,
        name: str,
        enter: Callable[..., object] | None = None,
        leave: Callable[[World], object] | None = None,
        pauses: bool = False,
    ) -> None:
        """Define a state for `world.states`. With `pauses`, game time stands still while it is entered.

        `enter` takes the world, and then any arguments that `switch` or `push` is given.
        """
        for function in filter(None, (enter, leave)):
            label = f"What enters or leaves the state {name!r}"
            checks.function(label, function, "world", and_keywords=function is not leave)
            note_closure(function)
        definition = StateDefinition(enter, leave, checks.flag("pauses", pauses))
        self._world.resources[StateStack].defined[checks.instance("A state's name", name, str)] = definition


def _listed(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    if isinstance(given, tuple | list | set | frozenset):
        return tuple(given)
    return (given,)
