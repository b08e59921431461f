"""Compares a frame with a stored PNG, forgiving what drivers do differently."""

import io
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vitrail.app import App
from vitrail.framework import checks
from vitrail.framework.errors import AssetError, VitrailError
from vitrail.framework.files import write_whole
from vitrail.framework.graphics.images import decode_image
from vitrail.framework.graphics.texture import RenderTexture

FLAG = "--update-snapshots"
_RESULTS = "expected", "actual", "difference"
Picture = NDArray[np.uint8]


class PictureDiffers(VitrailError, AssertionError):
    """From its stored one, or there is none."""


def differing(expected: Picture, actual: Picture, levels: int) -> NDArray[np.bool_]:
    """Pixels of either picture that are more than `levels` outside all that the other has within one pixel.

    So an edge may move by a pixel or be smoothed another way, but nothing can come or go.
    """

    def outside(ours: Picture, theirs: Picture) -> Any:
        padded = np.pad(theirs.astype(np.int16), ((1, 1), (1, 1), (0, 0)), "edge")
        around = [padded[y : y + len(ours), x : x + ours.shape[1]] for y in range(3) for x in range(3)]
        least, most = np.min(around, axis=0) - levels, np.max(around, axis=0) + levels
        return ((ours < least) | (ours > most)).any(axis=2)

    return np.asarray(outside(expected, actual) | outside(actual, expected))


class Snapshot:
    """The `snapshot` fixture. No two tests share a file, so they can run in parallel."""

    def __init__(self, stored: Path, failures: Path, test: str, is_updating: bool) -> None:
        self._stored, self._failures, self._test, self._is_updating = stored, failures, test, is_updating
        self._names: list[str] = []

    @checks.keywords
    def __call__(
        self,
        picture: App | RenderTexture | Picture,
        name: str = "",
        levels: int = 8,
        pixels: int | None = None,
    ) -> None:
        """Fail if more than `pixels`, by default one in 10,000, are over `levels` from the stored picture."""
        __tracebackhide__ = True
        actual, levels = _rgb(picture), checks.integer("levels", levels, 0, 254)
        allowed = actual[..., 0].size // 10_000 if pixels is None else checks.integer("pixels", pixels, 0)
        self._names.append(checks.instance("name", name, str))
        count = self._names.count(name)
        stem = _file_name("-".join(filter(None, (self._test, name, str(count) * (count > 1)))))
        path = self._stored / f"{stem}.png"
        results = {each: self._failures / f"{stem}.{each}.png" for each in _RESULTS}
        for stale in results.values():
            stale.unlink(missing_ok=True)
        try:
            expected = decode_image(path.read_bytes(), str(path), lambda _: None)[..., :3]
        except (OSError, AssetError) as error:
            expected = None
            problem = f"There is no stored picture {path}." if isinstance(error, OSError) else str(error)
        if self._is_updating:
            if expected is None or not np.array_equal(expected, actual):
                _write(actual, path)
            return
        pictures = {"actual": actual} if expected is None else {"expected": expected, "actual": actual}
        if expected is not None and expected.shape != actual.shape:
            ours, theirs = (f"{each.shape[1]}×{each.shape[0]}" for each in (actual, expected))
            problem = f"The picture is {ours}, and {path} is {theirs}."
        elif expected is not None:
            wrong = differing(expected, actual, levels)
            if wrong.sum() <= allowed:
                return
            rows, columns = np.nonzero(wrong)
            problem = (
                f"{len(rows):,} pixels differ from {path}, and {allowed} may. They lie from "
                f"({columns.min()}, {rows.min()}) to ({columns.max()}, {rows.max()})."
            )
            faded = actual.mean(axis=2, keepdims=True) / 3
            pictures["difference"] = np.where(wrong[..., None], (255, 0, 255), faded).astype(np.uint8)
        for which, each in pictures.items():
            _write(each, results[which])
        listed = "".join(f"\n  {which}: {results[which]}" for which in pictures)
        raise PictureDiffers(
            f"{problem}{listed}\nIf the actual picture is right, store it with: pytest {FLAG}"
        )


def _rgb(picture: App | RenderTexture | Picture) -> Picture:
    if isinstance(picture, App):
        picture = picture.screenshot()
    array = picture.read() if isinstance(picture, RenderTexture) else picture
    is_bytes = isinstance(array, np.ndarray) and array.dtype == np.uint8
    if not (is_bytes and array.shape[2:] in ((3,), (4,)) and array.size):
        expected = "an App, a RenderTexture, or bytes of shape (height, width, 3 or 4)"
        checks.refuse("The picture", expected, array)
    return array[..., :3]


def _file_name(text: str) -> str:
    """Valid on any system. Where something had to go, a checksum keeps it apart from the others."""
    plain = re.sub(r"\[([a-z0-9_.-]*)\]", r"-\1", text)
    safe = re.sub(r"[^\w.-]+", "_", plain, flags=re.ASCII)[:100]
    return safe if safe == plain else f"{safe}-{zlib.crc32(text.encode(errors='replace')):08x}"


def _write(picture: Picture, path: Path) -> None:
    Image.fromarray(picture).save(data := io.BytesIO(), "PNG")
    write_whole(path, data.getvalue())
