"""Lights."""

from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from vitrail.components.command_buffer import Attached, CommandBuffer, with_buffers
from vitrail.framework import checks
from vitrail.framework.ecs.columnar import Columnar, hidden_fields
from vitrail.framework.ecs.fields import BoolField, ChoiceField, ColorField, FloatField, ObjectField
from vitrail.framework.math.color import ColorLike
from vitrail.framework.reflection.data import field_data
from vitrail.framework.reflection.registry import register_type

LightKind: TypeAlias = Literal["directional", "point", "spot"]
ShadowFilter: TypeAlias = Literal["hard", "pcf", "pcss"]
LightEvent: TypeAlias = Literal["before_shadow_map", "after_shadow_map"]


class _Shadows(TypedDict, total=False):
    shadows: bool
    shadow_filter: ShadowFilter
    shadow_strength: float
    shadow_softness: float


@register_type(name="Light", role="component")
class Light(Columnar):
    """Made by `directional`, `point` or `spot`; for thousands, by `Light.many(kind="point", ...)`.

    It shines along its Transform's −Z. Under "pcss", `shadow_softness` is how many metres of blur a
    shadow's edge gains for each metre from its caster.
    """

    kind: ChoiceField[LightKind] = ChoiceField("point", LightKind)
    color: ColorField = ColorField("white")
    intensity: FloatField = FloatField(1.0, 0, 1e12)
    range: FloatField = FloatField(10.0, 1e-6, 1e12)
    angle: FloatField = FloatField(45.0, 0.01, 179)
    edge: FloatField = FloatField(0.2, 0, 1)
    shadows: BoolField = BoolField(False)
    shadow_filter: ChoiceField[ShadowFilter] = ChoiceField("pcf", ShadowFilter)
    shadow_strength: FloatField = FloatField(1.0, 0, 1)
    shadow_softness: FloatField = FloatField(0.05, 0, 1)
    _buffers = ObjectField(Attached, Attached())
    _needs_transform = True

    @staticmethod
    def directional(
        color: ColorLike = "white", intensity: float = 1.0, **shadows: Unpack[_Shadows]
    ) -> "Light":
        """Like the sun. White at intensity 1 fully lights a surface that faces it."""
        return _make("directional", shadows, color=color, intensity=intensity)

    @staticmethod
    def point(
        color: ColorLike = "white", intensity: float = 1.0, range: float = 10.0, **shadows: Unpack[_Shadows]
    ) -> "Light":
        """Gives `intensity / distance²`, eased down to nothing at `range`."""
        return _make("point", shadows, color=color, intensity=intensity, range=range)

    @staticmethod
    def spot(
        color: ColorLike = "white",
        intensity: float = 1.0,
        range: float = 10.0,
        angle: float = 45.0,
        edge: float = 0.2,
        **shadows: Unpack[_Shadows],
    ) -> "Light":
        """A point light in a cone `angle` degrees wide, which fades over the outer `edge` of that angle."""
        return _make("spot", shadows, color=color, intensity=intensity, range=range, angle=angle, edge=edge)

    def add_command_buffer(self, event: LightEvent, buffer: CommandBuffer) -> None:
        """Run a buffer whenever this light's shadow map is drawn, which is then every frame."""
        self._buffers = self._buffers.plus(event, buffer, LightEvent)

    def remove_command_buffer(self, event: LightEvent, buffer: CommandBuffer) -> None:
        self._buffers = self._buffers.minus(event, buffer)

    def _save_(self) -> dict[str, Any]:
        return field_data(self) | self._buffers.saved()

    @staticmethod
    def _load_(command_buffers: Any = (), **fields: Any) -> Any:
        return with_buffers(Light(**fields), command_buffers)


def _make(kind: LightKind, shadows: _Shadows, **values: Any) -> Light:
    checks.known_keywords(f"Light.{kind}()", shadows, [*values, *_Shadows.__annotations__])
    return Light(kind, **values, **shadows)


LIGHT_BUFFERS = hidden_fields(Light).buffers
