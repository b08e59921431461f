"""Lists what programs may rely on, which is what the manual shows of the public names.

`python tests/support/surface.py` writes the stored list afresh.
"""

import dataclasses
import inspect
import re
import typing
from pathlib import Path

from manual_words import pages

import vitrail
from vitrail import cli, extend, launch, pytest_plugin
from vitrail.features import FEATURES
from vitrail.framework.checks import internal_members
from vitrail.framework.ecs.fields import Field
from vitrail.framework.reflection.fields import FieldDescriptor

STORED = Path(__file__).parents[1] / "stored" / "surface.txt"
# Programs are handed these, and never make them.
HANDED = re.compile(
    ".*Columns|Audio|Checkpoint|Control|Debug|Events|Frame|Hit|Input|LoadContext|Loading|Model|Prefab|Rect|RenderContext|Resources|"
    "AnimationLayer|Link|PlayerInput|Session|SpriteSheet|TileMap|Canvas|PartSizes|Style|UIEvent|SaveInfo|Snapshot|States|Tasks?|Time|Voice|Window|"
    "Block|Extraction|Poses|SettleHooks"
)
# What is behind these may change, as docs/reference.md says.
OPAQUE = "commands", "many"
# Other members of these have names that the manual also uses for other things.
ONLY = {
    "DrawMesh": "colors count material matrices mesh",
    "Block": "cached changed_at changed_rows entities mark_written parents read",
    "TypeDescriptor": "columns fields name role",
    "FieldFlags": "saved sent summed",
    "FieldDescriptor": "hint range saved sent summed",
}
CHECKS = "instance integer keywords number numbers option points positive refuse Strict"
PUBLIC = {name: getattr(module, name) for module in (vitrail, extend) for name in module.__all__}


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("vitrail.")


def classes_in(hint):
    inner = [
        each
        for part in (hint if isinstance(hint, list) else typing.get_args(hint))
        for each in classes_in(part)
    ]
    return inner + [hint] * (inspect.isclass(hint) and is_ours(hint) and hint.__name__[0] != "_")


def describe_call(name, function, reached):
    """A line for each parameter, so that adding one changes no line, and moving or requiring one does."""
    signature = inspect.signature(function)
    given = [
        each
        for each in signature.parameters.values()
        if each.name not in ("self", "cls") and each.name[0] != "_"
    ]
    required = [
        each.name
        for each in given
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    yield f"{name}({', '.join(required)})"
    reached += classes_in(signature.return_annotation)
    for place, each in enumerate(given):
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        where = "" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else f"{place}: "
        if each.name not in required:
            default = "" if stars else "=" + re.sub(r" at 0x\w+", "", repr(each.default))
            yield f"{name}(…) {where}{stars}{each.name}{default}"
        yield from (f"{name}(…) {each.name} may be {choice!r}" for choice in choices(each.annotation))
        if typing.get_origin(each.annotation) is typing.Unpack:
            yield from (f"{name}(…) {key}=" for key in typing.get_args(each.annotation)[0].__annotations__)


def choices(hint):
    parts = typing.get_args(hint)
    return (
        parts
        if typing.get_origin(hint) is typing.Literal
        else [each for part in parts for each in choices(part)]
    )


def describe_class(kind, reached):
    name, own = kind.__name__, [each for each in kind.__mro__ if is_ours(each)]
    yield from (
        f"{name} is a {base.__name__}"
        for base in kind.__mro__[1:-1]
        if base.__name__ in vitrail.__all__ or (base.__module__ == "builtins" and name not in ONLY)
    )
    is_made = name in PUBLIC and not HANDED.fullmatch(name)
    if is_made and any({"__init__", "__new__"} & vars(each).keys() for each in own):
        yield from describe_call(name, kind, reached)
    hints = {key: hint for each in own for key, hint in inspect.get_annotations(each).items()}
    fields = list(kind._fields) if issubclass(kind, vitrail.Columnar) else []
    yield from (f"{name}.{each} is field {place}" for place, each in enumerate(fields) if each[0] != "_")
    for member in sorted({*hints, *(key for each in own for key in vars(each))}):
        value = inspect.getattr_static(kind, member, None)
        if (
            member[0] == "_"
            or member in internal_members(kind)
            or member not in ONLY.get(name, member).split()
        ):
            continue
        if member == "many" and not kind._has_many:
            continue
        further = [] if member in OPAQUE else reached
        if isinstance(value, classmethod | staticmethod) or inspect.isfunction(value):
            yield from describe_call(f"{name}.{member}", getattr(kind, member), further)
        elif isinstance(value, Field):
            yield f"{name}.{member}={value.default!r}"
        else:
            yield f"{name}.{member}"
            if isinstance(value, property) and value.fset is not None:
                yield f"{name}.{member} can be set"
            getter = getattr(value, "fget", None) or getattr(value, "func", None)
            further += classes_in(
                inspect.get_annotations(getter).get("return") if getter else hints.get(member)
            )


def lines():
    """All that can be reached from the public names, whether the manual shows it or not."""
    reached, done, found = [], set(), []
    for name, thing in PUBLIC.items():
        found.append(name)
        if inspect.isclass(thing):
            reached.append(thing)
        elif inspect.isfunction(thing):
            found += describe_call(name, thing, reached)
        found += [f"{name} may be {choice!r}" for choice in choices(thing)]
    for name in CHECKS.split():
        found += describe_call(f"checks.{name}", getattr(extend.checks, name), [])
    found += [
        f"{kind.__name__}.set(…) {each}="
        for kind in (extend.MeshBatch, extend.SpriteBatch)
        for each in kind._OPTIONS
    ]
    found += [f"App(…) without may be {each!r}" for each in FEATURES]
    reached.append(FieldDescriptor)
    world = vitrail.World()
    reached += [
        type(getattr(world, each))
        for each in dir(world)
        if each[0] != "_" and is_ours(type(getattr(world, each)))
    ]
    for kind in reached:
        if kind not in done:
            done.add(kind)
            found += describe_class(kind, reached)
    for command, parser in cli._parser()._subparsers._group_actions[0].choices.items():
        found += [
            f"vitrail {command} {' '.join(each.option_strings) or each.dest}" for each in parser._actions
        ]
    found += [f"variable VITRAIL_{each.name.upper()}" for each in dataclasses.fields(launch.Launch)]
    found += ["variable VITRAIL_GL_DEBUG"]
    found += [
        f"fixture {name}"
        for name, each in vars(pytest_plugin).items()
        if "Fixture" in type(each).__name__ and name[0] != "_"
    ]
    return set(found)


LINE = re.compile(
    r"(?P<owner>\w+)(\.(?P<member>\w+))?"
    r"(\(…\) ((?P<place>\d+): )?\**(?P<option>\w+))?"
)


def is_shown(line, manual):
    """Whether one page names the line's function or class, and writes its member or option as code.

    An option's default and its choices are promised with it.
    """
    first, *rest = line.split()
    if first in ("vitrail", "variable", "fixture"):
        return any(rest[-1] in page.words or (first == "vitrail" and rest[-1][0] != "-") for page in manual)
    owner, member, option, place = LINE.match(line).group("owner", "member", "option", "place")
    kind = PUBLIC.get(owner)
    if inspect.isclass(kind) and not HANDED.fullmatch(owner):
        owners = {each.__name__ for each in kind.__mro__ if is_ours(each)} - {
            "Closeable",
            "Strict",
            "Transient",
        }
        manual = [page for page in manual if owners & page.subjects]
    if member and not any(member in page.words for page in manual):
        return False
    if option is None or "*" + option in line:
        return True
    is_placed = place is not None and any(page.places[member or owner] > int(place) for page in manual)
    return is_placed or any(option in page.words for page in manual)


def promised():
    manual = pages()
    return {line for line in lines() if is_shown(line, manual)}


def stored():
    return set(STORED.read_text("utf-8").splitlines())


if __name__ == "__main__":
    for line in sorted(stored() - lines()):
        print(f"Gone or changed, so give the upgrade step in CHANGELOG.md: {line}")
    STORED.write_text("".join(f"{line}\n" for line in sorted(promised())), "utf-8", newline="\n")
