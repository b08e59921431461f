"""Writes what a game shows as an animated GIF or WebP."""

import sys
import tempfile
import warnings
from itertools import pairwise
from pathlib import Path

from PIL import Image
from PIL.TiffImagePlugin import AppendingTiffWriter, TiffImageFile

from vitrail.framework.errors import VitrailWarning
from vitrail.framework.files import output_path
from vitrail.framework.graphics.device import Device
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.tools.tool import Tool

RATE = 30  # frames a second, at most
MAX_PIXELS = 2**30  # in all its frames, since Pillow holds a whole GIF in memory


def _report(text: str, is_last: bool = False) -> None:
    print(f"\r{text}".ljust(40), end="\n" if is_last else "", file=sys.stderr, flush=True)


class _Reel(TiffImageFile):
    """The frames, which wait on disk. Pillow's encoders take them one at a time."""

    count = 0

    def seek(self, frame: int) -> None:
        super().seek(frame)
        if frame % 10 == 1 and self.count:
            _report(f"Encoding the video: {frame / self.count:.0%}")


class Video(Tool):
    def __init__(self, device: Device, path: Path) -> None:
        self._device, self._path = device, path
        with output_path(path):  # now is the time to learn that the folder cannot be made
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._writer = AppendingTiffWriter(self._spool, new=True)
        self._times: list[float] = []  # at which each picture starts
        self._clock = self._dt = 0.0
        self._size, self._is_full = (0, 0), False

    def before(self, dt: float) -> float:
        self._dt = dt
        return dt

    def shown(self, screen: RenderTexture) -> None:
        if self._is_full or not self._dt:
            return
        if not self._times or int(self._clock * RATE + 1e-6) > int(self._times[-1] * RATE + 1e-6):
            self._size = self._size if self._times else screen.size
            picture = Image.fromarray(self._device.read(screen)[..., :3]).resize(self._size)
            picture.save(self._writer, "TIFF")
            self._writer.newFrame()
            self._times.append(self._clock)
            if len(self._times) % 10 == 1:
                _report(f"Filming: {self._clock:.1f} s")
        self._clock, self._dt = self._clock + self._dt, 0.0
        if (len(self._times) + 1) * self._size[0] * self._size[1] > MAX_PIXELS:
            self._is_full = True
            message = (
                f"{self._path} ends at {self._clock:.0f} s, the limit at this size. Use a smaller --size."
            )
            warnings.warn(message, VitrailWarning, stacklevel=2)

    def close(self) -> None:
        del self._writer  # it seeks in the spool when it is collected, so it must go first
        with self._spool, output_path(self._path) as destination:
            if self._times:
                # A GIF counts in hundredths, and browsers slow down any frame shorter than two.
                edges = [round(each * 100) * 10 for each in (*self._times, self._clock)]
                self._spool.seek(0)
                reel = _Reel(self._spool)
                reel.count = len(self._times)
                durations = [max(end - start, 20) for start, end in pairwise(edges)]
                reel.save(
                    destination, save_all=True, duration=durations if reel.count > 1 else durations[0], loop=0
                )
                _report("Encoding the video: 100%", is_last=True)
