"""Sets the parts of a draw that are no shader: culling, depth, stencil, blending and masks."""

from typing import Any, get_args

from pyglet import gl

from vitrail.framework.graphics.state import BlendOp, Factor, State
from vitrail.framework.graphics.stencil import Compare, StencilOp


def _constants(options: Any, names: str) -> dict[str, int]:
    """OpenGL's constant for each choice of a Literal. `names` are in the same order, without their GL_."""
    return dict(zip(get_args(options), (getattr(gl, f"GL_{each}") for each in names.split()), strict=True))


_FACTORS = {name: getattr(gl, f"GL_{name.upper()}") for name in (*get_args(Factor), "src1_color")}
_BLEND_OPS = _constants(BlendOp, "FUNC_ADD FUNC_SUBTRACT FUNC_REVERSE_SUBTRACT MIN MAX")
_COMPARES = _constants(Compare, "NEVER LESS LEQUAL EQUAL NOTEQUAL GEQUAL GREATER ALWAYS")
_REVERSED = _constants(Compare, "NEVER GREATER GEQUAL EQUAL NOTEQUAL LEQUAL LESS ALWAYS")
_STENCIL_OPS = _constants(StencilOp, "KEEP ZERO REPLACE INCR DECR INCR_WRAP DECR_WRAP INVERT")
_BIAS_STEPS = 64  # of a float, for each unit of bias: two meshes in one plane differ by more than one step
_RARE = slice(4, None)  # the fields of a State that few draws set
USUAL = State()[_RARE]


def set_state(state: State, is_reversed: bool, rare_now: object) -> object:
    """`rare_now` is what the call before gave, so that a game with no stencils and the like pays nothing."""
    (gl.glDisable if state.cull == "off" else gl.glEnable)(gl.GL_CULL_FACE)
    gl.glCullFace(gl.GL_FRONT if state.cull == "front" else gl.GL_BACK)
    # With its test switched off OpenGL writes no depth either.
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glDepthFunc((_REVERSED if is_reversed else _COMPARES)[state.depth_test])
    gl.glDepthMask(state.depth_write)
    (gl.glDisable if state.blend is None else gl.glEnable)(gl.GL_BLEND)
    if state.blend is not None:
        gl.glBlendFuncSeparate(*(_FACTORS[factor] for factor in state.blend[:4]))
        gl.glBlendEquationSeparate(_BLEND_OPS[state.blend.op], _BLEND_OPS[state.blend.alpha_op])
    if state[_RARE] != USUAL or rare_now != USUAL:
        set_rare(state, is_reversed)
    return state[_RARE]


def set_rare(state: State, is_reversed: bool = False) -> None:
    gl.glColorMask(*(channel in state.color_mask for channel in "rgba"))
    (gl.glDisable if state.stencil is None else gl.glEnable)(gl.GL_STENCIL_TEST)
    gl.glStencilMask(255 if state.stencil is None else state.stencil.write_mask)
    if (stencil := state.stencil) is not None:
        gl.glStencilFunc(_COMPARES[stencil.test], stencil.value, stencil.read_mask)
        outcomes = stencil.on_fail, stencil.on_depth_fail, stencil.on_pass
        gl.glStencilOp(*(_STENCIL_OPS[each] for each in outcomes))
    (gl.glEnable if state.depth_bias else gl.glDisable)(gl.GL_POLYGON_OFFSET_FILL)
    towards = state.depth_bias if is_reversed else -state.depth_bias
    gl.glPolygonOffset(towards, towards * _BIAS_STEPS)
