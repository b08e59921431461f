from vitrail.components.ui.canvas import Canvas
from vitrail.components.ui.theme import Theme
from vitrail.components.widgets.stack import Column
from vitrail.framework.math.color import Color
from vitrail.framework.reflection.registry import register_type


@register_type(name="Panel", role="part")
class Panel(Column):
    """A column on a padded background, which stops clicks."""

    __slots__ = ()
    _usual_padding = 20

    def paint(self, canvas: Canvas) -> None:
        theme, px, rect = canvas.style.theme, canvas.style.px, canvas.rect
        if (skin := self.skin or theme.panel_skin) is not None:
            canvas.nine_slice(skin, rect, self.color or "white")
            return
        color, radius = Color(self.color or theme.panel), px(theme.radius * 1.5)
        shadow = rect.grown(px(16))._replace(y=px(4) - px(16))
        canvas.box(shadow, (0, 0, 0, 0.55 * color.a), radius + px(16), blur=px(26))
        canvas.box(rect, color, radius, px(1), color.lerp(theme.text, 0.16))

    def default(self, name: str, theme: Theme) -> object:
        if name == "color":
            return "white" if self.skin or theme.panel_skin else theme.panel
        return super().default(name, theme)

    @property
    def stops_clicks(self) -> bool:
        return True
