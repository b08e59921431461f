"""Passes that say what they read and write, and the checked list that a pipeline makes of them."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.graphics.requests import BUILT_IN_TARGETS, DRAWN_ON_DEMAND
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.targets import Declared, whole_name

Pass: TypeAlias = Callable[[RenderContext], object]

_CAMERA = frozenset({"camera_color", "camera_depth"})  # which exist before any pass
_ALWAYS_READ = _CAMERA | {"shadow_map"}  # by the screen, and by whatever is lit


class RenderPass(checks.Strict):
    """A function of a RenderContext, with the names of the targets that it reads and writes.

    A name that is not built in is a texture as large as the camera's viewport, which starts each frame
    transparent. One in `keeps` is written too, but starts as that camera's last frame left it.
    """

    __slots__ = ("_function", "_keeps", "_reads", "_writes")

    @checks.keywords
    def __init__(
        self,
        function: Pass,
        *,
        reads: Collection[str] = (),
        writes: Collection[str] = (),
        keeps: Collection[str] = (),
    ) -> None:
        self._function = checks.instance("A pass", function, Callable)
        self._reads, self._keeps = _names("reads", reads), _names("keeps", keeps)
        self._writes = tuple(dict.fromkeys(_names("writes", writes) + self._keeps))
        for name in self._keeps:
            if name in BUILT_IN_TARGETS:
                raise ArgumentError(
                    f"{name!r} is built in, and cannot be kept. Blit it to a name of your own."
                )

    def __call__(self, context: RenderContext) -> None:
        inner = checks.instance("The context", context, RenderContext)._inner
        targets, encoder = inner.targets, inner.encoder
        for name in self._writes:
            if name in self._keeps:
                targets.keep(name, (inner.view.name, None), context.size)
            elif name not in (*BUILT_IN_TARGETS, *DRAWN_ON_DEMAND, *targets.temporaries):
                targets.get_temporary(name, context.size, "hdr")
            elif whole_name(name) == "gbuffer":
                targets.open_gbuffer()
        outer, targets.declared = targets.declared, Declared(frozenset(self._reads), frozenset(self._writes))
        with encoder.scope():
            if "camera_color" not in self._writes:
                encoder.target, encoder.no_target = None, "The pass does not write 'camera_color'."
            self._function(context)
        targets.declared = outer

    def __repr__(self) -> str:
        return f"<RenderPass: reads {list(self._reads)}, writes {list(self._writes)}>"


def _names(what: str, given: Any) -> tuple[str, ...]:
    if (
        isinstance(given, str)
        or not isinstance(given, Collection)
        or not all(isinstance(each, str) for each in given)
    ):
        checks.refuse(what, 'a list of the names of targets, such as ["camera_color"]', given)
    return tuple(sorted(given))


class BuiltInPass(RenderPass):
    """What one records follows from the camera's settings and draw list, unless it is `volatile`."""

    __slots__ = ("__name__", "run", "volatile")

    def __init__(
        self, run: Callable[[PassContext], None], volatile: bool, **declared: Collection[str]
    ) -> None:
        super().__init__(self, **declared)
        self.__name__, self.run, self.volatile = run.__name__, run, volatile

    def __call__(self, context: RenderContext) -> None:
        inner = context._inner
        outer, inner.targets.declared = inner.targets.declared, None
        try:
            self.run(inner)
        except ArgumentError as error:
            if str(error).startswith("In the "):  # a buffer or an effect has said where
                raise
            raise ArgumentError(f"{inner.where('draw')}: {error}") from None
        inner.targets.declared = outer
        inner.targets.written.update(self._writes)


def built_in(
    volatile: bool = False, **declared: Collection[str]
) -> Callable[[Callable[[PassContext], None]], BuiltInPass]:
    return lambda run: BuiltInPass(run, volatile, **declared)


class Plan(NamedTuple):
    """The passes that run, in order."""

    steps: tuple[tuple[str, Pass], ...]
    kept: tuple[str, ...]
    reusable_from: int | None  # the first of the steps whose commands may be reused, if any may


def plan_passes(passes: Mapping[str, Pass], given: Collection[str] | None = None) -> Plan:
    """Check every read, and leave out the passes whose writes nothing reads.

    A plain function may read and write anything. So may a camera's buffers, which have `given` temporaries.
    """
    declared = {name: each for name, each in passes.items() if isinstance(each, RenderPass)}
    kept = {target for each in declared.values() for target in each._keeps}
    available = {*_CAMERA, *DRAWN_ON_DEMAND, *kept, *(given or ())}
    for name in passes:
        if name not in declared:
            break
        for target in declared[name]._reads:
            if whole_name(target) not in available:
                raise _unwritten(name, target, declared, available)
        available.update(map(whole_name, declared[name]._writes))

    wanted = {
        *_ALWAYS_READ,
        *(target for each in declared.values() for target in each._reads if target in kept),
    }
    steps, wants_all = [], given is not None
    for name, each in reversed([*passes.items()]):
        if name not in declared:
            wants_all = True
        elif not (
            wants_all
            or not (writes := declared[name]._writes)
            or wanted.intersection(map(whole_name, writes))
        ):
            continue
        else:
            wanted.update(map(whole_name, declared[name]._reads))
        steps.append((name, each))
    steps.reverse()

    # Only a first pass may be volatile, since what it leaves behind is then no more than the view's uniforms.
    start = int(bool(steps) and getattr(steps[0][1], "volatile", False))
    is_steady = all(type(each) is BuiltInPass and not each.volatile for _, each in steps[start:])
    return Plan(tuple(steps), tuple(sorted(kept)), start if is_steady and given is None else None)


def _unwritten(
    name: str, target: str, declared: Mapping[str, RenderPass], available: set[str]
) -> ArgumentError:
    later = [
        other for other, each in declared.items() if whole_name(target) in each._writes and other != name
    ]
    advice = f"Put it after {later[0]!r}, which does." if later else suggest(target, sorted(available))
    return ArgumentError(f"The pass {name!r} reads {target!r}, which no pass before it writes. {advice}")
