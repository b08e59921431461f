"""Passes that say what they read and write, and the checked list that a pipeline makes of them.

They run in the order given, so there is no graph to compile or to debug.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

from vitrail.framework import checks
from vitrail.framework.errors import ArgumentError, suggest
from vitrail.framework.graphics.requests import BUILT_IN_TARGETS, DRAWN_ON_DEMAND
from vitrail.systems.render.record.context import RenderContext
from vitrail.systems.render.record.targets import Declared, whole_name

Pass: TypeAlias = Callable[[RenderContext], object]

_CAMERA = frozenset({"camera_color", "camera_depth"})  # which exist before any pass
_ALWAYS_READ = _CAMERA | {"shadow_map"}  # by the screen, and by whatever is lit


class RenderPass(checks.Guarded):
    """A function of a RenderContext, with the names of the targets that it reads and writes.

    A name that is not built in is a texture as large as the camera's viewport, which starts each frame
    transparent. One in `keeps` is written too, but starts as that camera's last frame left it.
    """

    __slots__ = ("_function", "keeps", "reads", "writes")
    _internal = "keeps reads writes"
    keeps: tuple[str, ...]
    reads: tuple[str, ...]
    writes: tuple[str, ...]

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
        self._set(reads=_names("reads", reads), keeps=_names("keeps", keeps))
        self._set(writes=tuple(dict.fromkeys(_names("writes", writes) + self.keeps)))
        for name in self.keeps:
            if name in BUILT_IN_TARGETS:
                raise ArgumentError(
                    f"{name!r} is built in, and cannot be kept. Blit it to a name of your own."
                )

    def __call__(self, context: RenderContext) -> None:
        inner = checks.instance("The context", context, RenderContext).inner
        targets, encoder, camera = inner.targets, inner.encoder, inner.targets.bound["camera"]
        for name in self.writes:
            if name in self.keeps:
                targets.keep(name, (inner.inputs.camera.name, None), context.size)
            elif name not in (*BUILT_IN_TARGETS, *DRAWN_ON_DEMAND, *targets.temporaries):
                targets.get_temporary(name, context.size, "hdr")
            elif whole_name(name) == "gbuffer":
                targets.open_gbuffer()
        outer, targets.declared = targets.declared, Declared({*self.reads}, {*self.writes})
        with encoder.scope():
            if "camera_color" not in self.writes:
                encoder.target, encoder.no_target = None, "The pass does not write 'camera_color'."
            encoder.call(self._function, context)
        targets.declared = outer
        if encoder.target is camera:  # effects may have finished the HDR picture
            encoder.target = targets.bound["camera"]

    def __repr__(self) -> str:
        return f"<RenderPass: reads {list(self.reads)}, writes {list(self.writes)}>"

    def _summary_(self) -> str:
        return "RenderPass"  # what a built-in one reads and writes may differ between releases


def _names(what: str, given: Any) -> tuple[str, ...]:
    is_list = isinstance(given, Collection) and not isinstance(given, str)
    if not (is_list and all(isinstance(each, str) for each in given)):
        checks.refuse(what, 'a list of the names of targets, such as ["camera_color"]', given)
    return tuple(sorted(given))


class Plan(NamedTuple):
    """The passes that run, in order."""

    steps: tuple[tuple[Hashable, Pass], ...]
    kept: tuple[str, ...]


def plan_passes(passes: Mapping[str, Pass], given: Collection[str] | None = None) -> Plan:
    """Check every read, and leave out the passes whose writes nothing reads.

    A plain function may read and write anything. So may a camera's buffers, which have `given` temporaries.
    """
    declared = {name: each for name, each in passes.items() if isinstance(each, RenderPass)}
    kept = {target for each in declared.values() for target in each.keeps}
    available = {*_CAMERA, *DRAWN_ON_DEMAND, *kept, *(given or ())}
    for name in passes:
        if name not in declared:
            break
        for target in declared[name].reads:
            if whole_name(target) not in available:
                raise _unwritten(name, target, declared, available)
        available.update(map(whole_name, declared[name].writes))

    wanted = kept.intersection(target for each in declared.values() for target in each.reads) | _ALWAYS_READ
    steps, wants_all = [], given is not None
    for name, each in reversed([*passes.items()]):
        if not isinstance(each, RenderPass):
            wants_all = True
        elif wants_all or not each.writes or wanted.intersection(map(whole_name, each.writes)):
            wanted.update(map(whole_name, each.reads))
        else:
            continue
        steps.append((name, each))
    steps.reverse()
    return Plan(tuple(steps), tuple(sorted(kept)))


def _unwritten(
    name: str, target: str, declared: Mapping[str, RenderPass], available: set[str]
) -> ArgumentError:
    later = [other for other, each in declared.items() if whole_name(target) in each.writes and other != name]
    advice = f"Put it after {later[0]!r}, which does." if later else suggest(target, sorted(available))
    return ArgumentError(f"The pass {name!r} reads {target!r}, which no pass before it writes. {advice}")
