"""Compiled programs, one for each variant in use, and their uniforms."""

import ctypes
import warnings
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from pyglet import gl

from vitrail.framework.errors import ShaderError, VitrailWarning
from vitrail.framework.graphics.assembly import stage_lines, translate_log
from vitrail.framework.graphics.gl.names import Name, Trash, get_int
from vitrail.framework.graphics.gl.textures import Textures
from vitrail.framework.graphics.glsl import Source
from vitrail.framework.graphics.sampler_limit import too_many_samplers
from vitrail.framework.graphics.state import Paint, texture_of

_SAMPLERS = {gl.GL_SAMPLER_2D, gl.GL_SAMPLER_2D_ARRAY, gl.GL_SAMPLER_2D_MULTISAMPLE}
# For each type: its width, its C type and the call that sets it.
_SETTERS: dict[int, tuple[int, Any, Any]] = {
    gl.GL_FLOAT: (1, ctypes.c_float, gl.glUniform1fv),
    gl.GL_FLOAT_VEC2: (2, ctypes.c_float, gl.glUniform2fv),
    gl.GL_FLOAT_VEC3: (3, ctypes.c_float, gl.glUniform3fv),
    gl.GL_FLOAT_VEC4: (4, ctypes.c_float, gl.glUniform4fv),
    gl.GL_FLOAT_MAT3: (9, ctypes.c_float, lambda at, n, data: gl.glUniformMatrix3fv(at, n, True, data)),
    gl.GL_FLOAT_MAT4: (16, ctypes.c_float, lambda at, n, data: gl.glUniformMatrix4fv(at, n, True, data)),
    gl.GL_BOOL: (1, ctypes.c_int, gl.glUniform1iv),
    gl.GL_INT: (1, ctypes.c_int, gl.glUniform1iv),
    gl.GL_INT_VEC2: (2, ctypes.c_int, gl.glUniform2iv),
    gl.GL_INT_VEC3: (3, ctypes.c_int, gl.glUniform3iv),
    gl.GL_INT_VEC4: (4, ctypes.c_int, gl.glUniform4iv),
}


@dataclass(slots=True)
class _Uniform:
    name: str
    location: int
    kind: int
    default: Any  # from its initialiser, or zero
    value: Any = None  # the object last set, which is never mutated
    data: bytes | None = None  # the same as OpenGL holds it


class Program:
    def __init__(self, paint: Paint, trash: Trash) -> None:
        self._name = Name("Program", trash)
        self._link(paint)
        self._uniforms: list[_Uniform] = []
        self._samplers: list[str] = []
        gl.glUseProgram(self._name.id)
        for index in range(get_int(gl.glGetProgramiv, self._name.id, gl.GL_ACTIVE_UNIFORMS)):
            self._add_uniform(index)

    def use(self, own: Mapping[str, Any], shared: Mapping[str, Any], textures: Textures) -> None:
        """Bind the program. A value comes from `own`, else from `shared`, else from the shader's text."""
        gl.glUseProgram(self._name.id)
        for uniform in self._uniforms:
            name = uniform.name
            value = own[name] if name in own else shared.get(name, uniform.default)
            if value is not uniform.value and texture_of(value) is None:
                uniform.value = value
                width, item, setter = _SETTERS[uniform.kind]
                data = np.asarray(value, item._type_).tobytes()
                if data != uniform.data:
                    uniform.data, count = data, len(data) // 4
                    setter(uniform.location, count // width, (item * count).from_buffer_copy(data))
        for unit, name in enumerate(self._samplers):
            textures.bind(unit, own[name] if name in own else shared.get(name))

    def _link(self, paint: Paint) -> None:
        title = paint.template.name if paint.shader is None else paint.shader.name
        program = self._name.id
        excesses = []
        for stage, kind in (("VERTEX", gl.GL_VERTEX_SHADER), ("FRAGMENT", gl.GL_FRAGMENT_SHADER)):
            lines = stage_lines(stage, paint.template, paint.shader, paint.keywords)
            # A test holds Vitrail's own shaders to the limit.
            if paint.shader and (excess := too_many_samplers(f"The {stage.lower()} stage of {title}", lines)):
                excesses.append(excess)
            text = ctypes.create_string_buffer(
                "\n".join(line.text for line in lines).encode("ascii", "replace")
            )
            shader = gl.glCreateShader(kind)
            gl.glAttachShader(program, shader)
            gl.glDeleteShader(shader)  # it now lives exactly as long as the program
            gl.glShaderSource(shader, 1, ctypes.cast(text, ctypes.POINTER(ctypes.c_char)), None)
            gl.glCompileShader(shader)
            if not get_int(gl.glGetShaderiv, shader, gl.GL_COMPILE_STATUS):
                log = translate_log(_log(gl.glGetShaderInfoLog, shader), lines)
                message = f"The {stage.lower()} stage of {title} does not compile:\n{log}"
                raise ShaderError("\n".join([message, *excesses]))
        gl.glLinkProgram(program)
        if not get_int(gl.glGetProgramiv, program, gl.GL_LINK_STATUS):
            message = f"{title} does not link:\n{_log(gl.glGetProgramInfoLog, program)}"
            raise ShaderError("\n".join([message, *excesses]))
        for excess in excesses:  # this driver has room, so the game carries on
            warnings.warn(excess, VitrailWarning, stacklevel=2)

    def _add_uniform(self, index: int) -> None:
        program, text, length, kind = self._name.id, ctypes.create_string_buffer(256), gl.GLint(), gl.GLenum()
        gl.glGetActiveUniform(program, index, len(text), None, length, kind, text)
        name, location = text.value.decode().removesuffix("[0]"), gl.glGetUniformLocation(program, text)
        if kind.value in _SAMPLERS:
            gl.glUniform1i(location, len(self._samplers))
            self._samplers.append(name)
        elif kind.value in _SETTERS and location >= 0:
            width, item, _ = _SETTERS[kind.value]
            rows = [(item * width)() for _ in range(length.value)]
            for number, row in enumerate(rows):
                at = gl.glGetUniformLocation(program, f"{name}[{number}]".encode()) if number else location
                (gl.glGetUniformfv if item is ctypes.c_float else gl.glGetUniformiv)(program, at, row)
            default = np.array(rows)
            if width > 4:  # OpenGL gives matrices column by column
                default = default.reshape(len(rows), round(width**0.5), -1).swapaxes(1, 2)
            self._uniforms.append(_Uniform(name, location, kind.value, default, default))
        else:
            raise ShaderError(
                f"The uniform {name!r} has a type that Vitrail cannot set. Use sampler2D, float, int, bool, "
                "vec, ivec, mat3 or mat4, outside any uniform block."
            )


def _log(read: Any, name: int) -> str:
    text = ctypes.create_string_buffer(4096)
    read(name, len(text), None, text)
    return text.value.decode(errors="replace")


_Variants: TypeAlias = dict[tuple[Path, frozenset[str]], Program]


class Programs:
    """Belongs to a context, so that an offscreen App does not compile what the one before it did."""

    def __init__(self, trash: Trash) -> None:
        self._trash = trash
        self._built_in: _Variants = {}
        self._users: weakref.WeakKeyDictionary[Source, _Variants] = weakref.WeakKeyDictionary()

    def get(self, paint: Paint) -> Program:
        shader = paint.shader
        variants = self._built_in if shader is None else self._users.setdefault(shader._source, {})
        key = paint.template, paint.keywords
        if key not in variants:
            try:
                variants[key] = Program(paint, self._trash)
            except ShaderError as error:
                if shader is None or shader._source is shader._good:
                    raise
                shader._fall_back(error)
                return self.get(paint)
        return variants[key]
