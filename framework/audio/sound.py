"""Sounds, from arrays or files."""

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vitrail.framework import checks
from vitrail.framework.asset_store import find_asset, load_now
from vitrail.framework.assets import register_reader
from vitrail.framework.files import PathLike
from vitrail.framework.loading import LoadContext, origin_of, saved_file
from vitrail.framework.math.matrices import Floats, frozen
from vitrail.framework.reflection.registry import register_type

RATE = 44100  # of what is decoded and mixed
MAX_SECONDS = 600  # of a file that is not streamed
_CHUNK = 16384


@register_type(name="Sound", role="asset")
class Sound(checks.Guarded):
    """Samples from −1 to 1, as (count,) or (count, 2), at `rate` a second. The array is copied."""

    __slots__ = ("__weakref__", "_encoded", "_length", "_samples", "name", "peak", "rate")
    _internal = "chunks is_streamed peak rate stream_from"
    rate: int
    peak: float  # its highest sample

    @checks.keywords
    def __init__(self, samples: ArrayLike, rate: int = RATE, name: str = "sound") -> None:
        array = checks.array("A sound's samples", samples)
        if not array.size or not array.ndim or array.shape[1:] not in ((), (1,), (2,)):
            checks.refuse("A sound's samples", "of shape (count,) or (count, 2)", array)
        if not (peak := float(np.abs(array, dtype=np.float32).max())) <= 16:
            checks.refuse("A sound's samples", "from −1 to 1 (divide 16-bit ones by 32768)", peak)
        self.name = checks.instance("name", name, str)
        self._set(rate=checks.integer("rate", rate, 1000, 384_000), peak=peak)
        self._samples = frozen(array.astype(np.float32).reshape(len(array), -1))
        self._encoded: bytes | None = None
        self._length: int | None = len(array)

    @staticmethod
    @checks.keywords
    def load(path: PathLike, stream: bool = False) -> "Sound":
        """Read WAV, Ogg Vorbis, MP3 or FLAC. With `stream`, for music, it is decoded as it plays."""
        return load_now(find_asset(path), read_sound, checks.flag("stream", stream))

    @property
    def duration(self) -> float:
        """In seconds."""
        if self._length is None:
            self._length = sum(map(len, self.chunks()))
        return self._length / self.rate

    @property
    def is_streamed(self) -> bool:
        return self._encoded is not None

    def stream_from(self, data: bytes) -> None:
        """Decode a file's bytes as it plays. Its peak is then not known, and is taken for full scale."""
        self._set(_encoded=data, _length=None, peak=1.0)

    def chunks(self, skipped: int = 0) -> Iterator[Floats]:
        """Its samples, without the first so many."""
        for chunk in [self._samples] if self._encoded is None else _decoded(self._encoded):
            if skipped < len(chunk):
                yield chunk[skipped:]
            skipped = max(skipped - len(chunk), 0)

    def _save_(self) -> dict[str, Any]:
        if (origin := origin_of(self)) is not None:
            return {"file": origin.path, "stream": origin.options[0]}
        return {"name": self.name, "rate": self.rate, "samples": self._samples}

    @staticmethod
    def _load_(file: Any = None, **options: Any) -> "Sound":
        return Sound(**options) if file is None else Sound.load(saved_file(file), **options)

    def __repr__(self) -> str:
        return f"Sound({self.name!r})"


def _decoded(data: bytes) -> Iterator[Floats]:
    """It ends early where the data is damaged."""
    miniaudio = importlib.import_module("miniaudio")
    try:
        for chunk in miniaudio.stream_memory(data, miniaudio.SampleFormat.FLOAT32, 2, RATE, _CHUNK):
            yield np.nan_to_num(np.frombuffer(chunk, np.float32)).clip(-16, 16).reshape(-1, 2)
    except miniaudio.DecodeError:
        return


def read_sound(context: LoadContext, stream: bool) -> Sound:
    data, chunks = context.read(context.path), []
    for chunk in _decoded(data):
        chunks.append(chunk)
        if stream:
            break
        if len(chunks) * _CHUNK > MAX_SECONDS * RATE:
            raise context.error(
                f"it lasts over the limit of {MAX_SECONDS // 60} minutes. Load it with stream=True"
            )
    if not chunks:
        raise context.error("it holds no sound that can be decoded. Save it as WAV, Ogg Vorbis, MP3 or FLAC")
    sound = Sound(np.concatenate(chunks), name=context.path.name)
    if stream:
        sound.stream_from(data)
    return sound


register_reader(read_sound, ".wav", ".ogg", ".mp3", ".flac", options=(False,))
