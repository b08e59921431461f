"""Lists of rendering commands: those that users record, and those that a frame ran."""

from dataclasses import dataclass
from typing import Any

from vitrail.components.render_commands import RenderCommands
from vitrail.components.saved_commands import as_calls, record_calls
from vitrail.framework import checks
from vitrail.framework.errors import MissingError
from vitrail.framework.graphics.commands import BeginGroup, Command, DrawMesh, EndGroup
from vitrail.framework.graphics.instances import InstanceTable
from vitrail.framework.graphics.requests import Request
from vitrail.framework.reflection.registry import register_type


@register_type(name="CommandBuffer", role="part")
class CommandBuffer(RenderCommands):
    """Commands recorded once, to run at a camera's or a light's event, or with `app.execute`.

    The buffers in `app.frame` are of this class too. Print one to read what it does.
    """

    __slots__ = ("_table", "camera", "name", "recorded")
    _internal = "recorded"  # the commands, with no draw tied to a table

    @checks.keywords
    def __init__(self, name: str = "commands") -> None:
        self.name = checks.instance("The name", name, str)
        self.camera: int | None = None  # in a frame's buffer, the camera's entity
        self.recorded: list[Any] = []
        self._table: InstanceTable | None = None  # in a frame's buffer, until its draws are tied to it

    @property
    def commands(self) -> tuple[Command | Request, ...]:
        if (table := self._table) is not None:
            tied = [each.reading(table) if isinstance(each, DrawMesh) else each for each in self.recorded]
            self.recorded, self._table = tied, None
        return tuple(self.recorded)

    @property
    def draws(self) -> list[DrawMesh]:
        """The mesh draws, without those for shadow maps and other helping pictures."""
        return [each for each in self.commands if isinstance(each, DrawMesh) and not each.is_auxiliary]

    def reset(self) -> None:
        """Forget every command, to record anew."""
        self.recorded = []

    def _save_(self) -> dict[str, Any]:
        return {"name": self.name, "commands": as_calls(self.recorded)}

    @staticmethod
    def _load_(name: str = "commands", commands: Any = ()) -> "CommandBuffer":
        record_calls(buffer := CommandBuffer(name), commands)
        return buffer

    def _submit(self, request: Request | Command) -> None:
        self.recorded.append(request)

    def where(self, command: str) -> str:
        return f"In the buffer {self.name!r}, command {len(self.recorded) + 1} ({command})"

    def __repr__(self) -> str:
        return f"<CommandBuffer {self.name!r}, {len(self.recorded)} commands>"

    def __str__(self) -> str:
        lines, depth = [f"{self.name}:"], 1
        for command in self.recorded:
            if isinstance(command, EndGroup):
                depth -= 1
            else:
                lines.append("  " * depth + str(command))
                depth += isinstance(command, BeginGroup)
        return "\n".join(lines)


def frame_buffer(
    name: str, commands: list[Command], table: InstanceTable, camera: int | None = None
) -> CommandBuffer:
    """One of a frame's buffers. They are made in every frame, so they go round the checks."""
    buffer, put = object.__new__(CommandBuffer), object.__setattr__
    put(buffer, "name", name)
    put(buffer, "camera", camera)
    put(buffer, "recorded", commands)
    put(buffer, "_table", table)
    return buffer


@dataclass(frozen=True)
class Attached:
    """The buffers that wait for the events of one camera or light."""

    entries: tuple[tuple[str, CommandBuffer], ...] = ()

    def plus(self, event: str, buffer: CommandBuffer, events: Any) -> "Attached":
        name = checks.instance("The buffer", buffer, CommandBuffer).name
        checks.option(f"The event given to add_command_buffer for the buffer {name!r}", event, events)
        return Attached((*self.entries, (event, buffer)))

    def minus(self, event: str, buffer: CommandBuffer) -> "Attached":
        if (event, buffer) not in self.entries:
            raise MissingError(f"{buffer!r} cannot be removed from {event!r}: it was not added there.")
        return Attached(tuple(each for each in self.entries if each != (event, buffer)))

    def at(self, event: str) -> list[CommandBuffer]:
        return [buffer for when, buffer in self.entries if when == event]

    def saved(self) -> dict[str, Any]:
        return {"command_buffers": list(map(list, self.entries))} if self.entries else {}


def with_buffers(owner: Any, saved: Any) -> Any:
    for event, buffer in saved:
        owner.add_command_buffer(event, buffer)
    return owner
