"""The stencil test, by which some draws mark pixels and others keep to the marks."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal, TypeAlias

from vitrail.framework import checks
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import checked, register_type

Compare: TypeAlias = Literal[
    "never", "less", "less_equal", "equal", "not_equal", "greater_equal", "greater", "always"
]
StencilOp: TypeAlias = Literal[
    "keep", "zero", "replace", "increment", "decrement", "increment_wrap", "decrement_wrap", "invert"
]
_Byte: TypeAlias = Annotated[int, Range(0, 255)]


@register_type(name="Stencil")
@dataclass(frozen=True)
class Stencil:
    """Each pixel has a mark from 0 to 255, which is 0 whenever depth is cleared.

    A pixel is drawn if `value` is `test` its mark: "less" draws where `value` is less than the mark. The mark
    then changes by `on_pass`, or by `on_fail` if that test failed, or by `on_depth_fail` if the pixel was
    hidden. So `Stencil(1, on_pass="replace")` writes, and `Stencil(1, test="equal")` tests.
    """

    value: _Byte
    test: Compare = "always"
    on_pass: StencilOp = "keep"
    _: KW_ONLY
    on_fail: StencilOp = "keep"
    on_depth_fail: StencilOp = "keep"
    read_mask: _Byte = 255  # the bits that are compared
    write_mask: _Byte = 255  # and those that may change

    def __post_init__(self) -> None:
        vars(self).update(
            checked(Stencil, value=self.value, read_mask=self.read_mask, write_mask=self.write_mask)
        )
        checks.option("Stencil.test", self.test, Compare)
        for name in ("on_pass", "on_fail", "on_depth_fail"):
            checks.option(f"Stencil.{name}", getattr(self, name), StencilOp)


Stencil.__init__ = checks.keywords(Stencil.__init__)  # type: ignore[method-assign]
