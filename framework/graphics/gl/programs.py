"""Compiled programs, one for each variant in use, and their uniforms."""

import ctypes
import warnings
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from pyglet import gl

from vitrail.framework.errors import OpenGLError, ShaderError, VitrailWarning
from vitrail.framework.graphics.assembly import stage_lines, translate_log
from vitrail.framework.graphics.gl.names import GLName, Trash, get_int
from vitrail.framework.graphics.gl.textures import TABLE_UNITS, Textures
from vitrail.framework.graphics.gl.uniform_buffers import UniformBuffers
from vitrail.framework.graphics.glsl import Source, library_hints
from vitrail.framework.graphics.sampler_limit import too_many_samplers
from vitrail.framework.graphics.state import BoundProgram, Snippet, texture_of

_VALID_TYPES = (
    "Use sampler2D, samplerCube, float, int, bool, vec, ivec, mat3 or mat4, outside any uniform block."
)
_SAMPLERS = {gl.GL_SAMPLER_2D, gl.GL_SAMPLER_2D_ARRAY, gl.GL_SAMPLER_2D_MULTISAMPLE, gl.GL_SAMPLER_CUBE}
_OWN_SAMPLERS = {*_SAMPLERS, gl.GL_UNSIGNED_INT_SAMPLER_2D}  # users have no textures of whole numbers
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


class ProgramBinding(NamedTuple):
    """A program, with the values of one BoundProgram ready to give to it."""

    programs: "Programs"
    source: Source | None  # of the user's shader, which a reload replaces
    program: "Program"
    own: list[tuple[_Uniform, bytes, Any, tuple[Any, ...]]]  # with its bytes, its setter and their arguments
    others: list[_Uniform]  # the uniforms that it leaves to the shared values


class Program:
    def __init__(self, bound: BoundProgram, trash: Trash, buffers: UniformBuffers) -> None:
        self._name, self._buffers = GLName("Program", trash), buffers
        self._link(bound)
        self._uniforms: list[_Uniform] = []
        self._samplers: list[str] = []
        self._blocks: list[tuple[str, int, bytes]] = []  # each one's name and binding point, and zeros for it
        self._others: dict[frozenset[str], list[_Uniform]] = {}
        self._filled: tuple[object, object] = None, None  # the uniforms last filled, and from which values
        gl.glUseProgram(self._name.id)
        for index in range(get_int(gl.glGetProgramiv, self._name.id, gl.GL_ACTIVE_UNIFORM_BLOCKS)):
            self._add_block(index)
        for index in range(get_int(gl.glGetProgramiv, self._name.id, gl.GL_ACTIVE_UNIFORMS)):
            self._add_uniform(index)

    def prepare(self, values: Mapping[str, Any]) -> tuple[list[Any], list[_Uniform]]:
        """The last two parts of a ProgramBinding."""
        named = [each for each in self._uniforms if each.name in values]
        given = [each for each in named if texture_of(values[each.name]) is None]
        own = [(each, *_call(each, values[each.name])) for each in given]
        names = frozenset(each.name for each in given)
        if names not in self._others:
            self._others[names] = [each for each in self._uniforms if each.name not in names]
        return own, self._others[names]

    def use(
        self, binding: ProgramBinding, own: Mapping[str, Any], shared: "SharedValues", textures: Textures
    ) -> None:
        """A value comes from `own`, else from `shared`, else from the shader's text."""
        if shared.in_use is not self:
            shared.in_use = self
            gl.glUseProgram(self._name.id)
        for uniform, data, setter, arguments in binding.own:
            if data != uniform.data:
                uniform.value, uniform.data = None, data
                setter(*arguments)
        if self._filled[0] is not binding.others or self._filled[1] is not shared.version:
            self._filled = binding.others, shared.version
            self._fill(binding.others, shared.values)
        for unit, name in enumerate(self._samplers):
            textures.bind(unit, own[name] if name in own else shared.values.get(name))

    def _fill(self, uniforms: list[_Uniform], values: Mapping[str, Any]) -> None:
        for name, point, zeros in self._blocks:
            self._buffers.set(point, values.get(name, zeros))
        for uniform in uniforms:
            value = values.get(uniform.name, uniform.default)
            if value is not uniform.value and texture_of(value) is None:
                uniform.value = value
                data, setter, arguments = _call(uniform, value)
                if data != uniform.data:
                    uniform.data = data
                    setter(*arguments)

    def _link(self, bound: BoundProgram) -> None:
        title = bound.template.name if bound.shader is None else bound.shader.name
        program, excesses = self._name.id, []
        # A test holds Vitrail's own shaders to the limit, for materials with a few maps.
        maps = sum(name.endswith("_map") for name in bound.values)
        may_exceed = bound.shader or maps > 2 or len(bound.snippets) > 5
        for stage, kind in (("VERTEX", gl.GL_VERTEX_SHADER), ("FRAGMENT", gl.GL_FRAGMENT_SHADER)):
            subject = f"The {stage.lower()} stage of {title}"
            lines = stage_lines(stage, bound.template, bound.shader, bound.keywords, bound.snippets)
            if may_exceed and (excess := too_many_samplers(subject, lines)):
                excesses.append(excess)
            if (log := _compile(program, kind, "\n".join(line.text for line in lines))) is not None:
                message = f"{subject} does not compile:\n{translate_log(log, lines)}"
                hints = library_hints(bound.shader.source) if bound.shader else []
                raise ShaderError("\n".join([message, *hints, *excesses]))
        if (log := _link(program)) is not None:
            raise ShaderError("\n".join([f"{title} does not link:\n{log}", *excesses]))
        for excess in excesses:  # this driver has room, so the game carries on
            warnings.warn(excess, VitrailWarning, stacklevel=2)

    def _add_block(self, index: int) -> None:
        program, text = self._name.id, ctypes.create_string_buffer(256)
        gl.glGetActiveUniformBlockName(program, index, len(text), None, text)
        if not (name := text.value.decode()).startswith("vt_"):
            raise ShaderError(f"Vitrail cannot set the uniform block {name!r}. {_VALID_TYPES}")
        size = get_int(gl.glGetActiveUniformBlockiv, program, index, gl.GL_UNIFORM_BLOCK_DATA_SIZE)
        gl.glUniformBlockBinding(program, index, point := self._buffers.binding_point(name))
        self._blocks.append((name, point, bytes(size)))

    def _add_uniform(self, index: int) -> None:
        program, text, length, kind = self._name.id, ctypes.create_string_buffer(256), gl.GLint(), gl.GLenum()
        gl.glGetActiveUniform(program, index, len(text), None, length, kind, text)
        name, location = text.value.decode().removesuffix("[0]"), gl.glGetUniformLocation(program, text)
        if location < 0 and name.startswith("u_"):  # it is in one of Vitrail's blocks
            return
        if name in TABLE_UNITS:
            gl.glUniform1i(location, TABLE_UNITS[name])
        elif kind.value in (_OWN_SAMPLERS if name.startswith("u_") else _SAMPLERS):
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
            raise ShaderError(f"The uniform {name!r} has a type that Vitrail cannot set. {_VALID_TYPES}")


class SharedValues:
    """What the commands so far have set for every draw."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.version = object()
        self.in_use: Program | None = None

    def update(self, values: Mapping[str, Any]) -> None:
        self.values.update(values)
        self.version = object()


def _call(uniform: _Uniform, value: Any) -> tuple[bytes, Any, tuple[Any, ...]]:
    """A value as OpenGL holds it, and the function and arguments that set it."""
    width, item, setter = _SETTERS[uniform.kind]
    data = np.asarray(value, item._type_).tobytes()
    count = len(data) // 4
    return data, setter, (uniform.location, count // width, (item * count).from_buffer_copy(data))


def feedback_program(source: str, outputs: list[str], trash: Trash) -> GLName:
    """A vertex stage alone, whose outputs go to a buffer side by side."""
    name = GLName("Program", trash)
    log = _compile(name.id, gl.GL_VERTEX_SHADER, source)
    strings = (ctypes.c_char_p * len(outputs))(*map(str.encode, outputs))
    names = ctypes.cast(strings, ctypes.POINTER(ctypes.POINTER(ctypes.c_char)))
    gl.glTransformFeedbackVaryings(name.id, len(outputs), names, gl.GL_INTERLEAVED_ATTRIBS)
    if (log := log or _link(name.id)) is not None:
        raise OpenGLError(f"The driver refuses a program for transform feedback:\n{log}")
    return name


def _compile(program: int, kind: int, source: str) -> str | None:
    """Add a stage to a program. Gives the driver's log if it does not compile."""
    text, shader = ctypes.create_string_buffer(source.encode("ascii", "replace")), gl.glCreateShader(kind)
    gl.glAttachShader(program, shader)
    gl.glDeleteShader(shader)  # it now lives exactly as long as the program
    gl.glShaderSource(shader, 1, ctypes.cast(text, ctypes.POINTER(ctypes.c_char)), None)
    gl.glCompileShader(shader)
    is_compiled = get_int(gl.glGetShaderiv, shader, gl.GL_COMPILE_STATUS)
    return None if is_compiled else _log(gl.glGetShaderInfoLog, shader)


def _link(program: int) -> str | None:
    gl.glLinkProgram(program)
    is_linked = get_int(gl.glGetProgramiv, program, gl.GL_LINK_STATUS)
    return None if is_linked else _log(gl.glGetProgramInfoLog, program)


def _log(read: Any, name: int) -> str:
    text = ctypes.create_string_buffer(4096)
    read(name, len(text), None, text)
    return text.value.decode(errors="replace")


_Variants: TypeAlias = dict[tuple[Path, frozenset[str], tuple[Snippet, ...]], Program]


class Programs:
    """Belongs to a context, so that an offscreen App does not compile what the one before it did."""

    def __init__(self, trash: Trash) -> None:
        self._trash, self._buffers = trash, UniformBuffers(trash)
        self._built_in: _Variants = {}
        self._users: weakref.WeakKeyDictionary[Source, _Variants] = weakref.WeakKeyDictionary()

    def use(self, bound: BoundProgram, shared: SharedValues, textures: Textures) -> None:
        binding, shader = bound.prepared, bound.shader
        source = None if shader is None else shader.source
        if binding is None or binding.programs is not self or binding.source is not source:
            shared.in_use = None  # making a program uses it
            program = self._get(bound)
            source = None if shader is None else shader.source  # it may have fallen back
            binding = bound.prepared = ProgramBinding(self, source, program, *program.prepare(bound.values))
        binding.program.use(binding, bound.values, shared, textures)

    def _get(self, bound: BoundProgram) -> Program:
        shader = bound.shader
        variants = self._built_in if shader is None else self._users.setdefault(shader.source, {})
        key = bound.template, bound.keywords, bound.snippets
        if key not in variants:
            try:
                variants[key] = Program(bound, self._trash, self._buffers)
            except ShaderError as error:
                if shader is None:
                    raise
                shader.fall_back(error)
                return self._get(bound)
        return variants[key]
