"""A built game has no terminal, so when it crashes it writes a log and shows a message."""

import contextlib
import ctypes
import faulthandler
import os
import platform
import shutil
import subprocess
import sys
import time
import traceback
from types import TracebackType
from typing import TextIO

from vitrail.framework.errors import VitrailError, well_formed
from vitrail.framework.files import user_folder


def report_crashes(game: str, folder: str) -> None:
    """From now on. `folder` is the name that the game gives to `user_folder`."""
    log = _open_log(folder)
    if log is not None:
        faulthandler.enable(log)  # for a crash in a driver, which is no exception
        sys.stdout, sys.stderr = sys.stdout or log, sys.stderr or log  # a program with no console has neither

    def crash(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        for stream in {sys.stderr, log} - {None}:
            with contextlib.suppress(OSError):
                traceback.print_exception(kind, error, trace, file=stream)
        has_window = os.environ.get("VITRAIL_BACKEND", "window") == "window"
        if has_window and "VITRAIL_FRAMES" not in os.environ and not isinstance(error, KeyboardInterrupt):
            cause = f"{kind.__name__}: {error!s:.400}"
            where = f"\n\nPlease send this file to its makers:\n{log.name}" if log else ""
            show_message(game, f"{game} has stopped because of an error.\n\n{cause}{where}")
        sys.exit(1)  # or PyInstaller would show a message of its own

    sys.excepthook = crash


def _open_log(folder: str) -> TextIO | None:
    """The last run's is kept too, since a player's first thought is to start the game again."""
    try:
        path = user_folder(folder) / "game.log"
        with contextlib.suppress(OSError):
            path.replace(path.with_name("previous.log"))
        log = path.open("a", 1, "utf-8", "backslashreplace")
        print(time.ctime(), platform.system(), platform.release(), platform.machine(), file=log)
    except (OSError, VitrailError):
        return None
    return log


def show_message(title: str, text: str) -> None:
    """By the desktop's own means, because OpenGL may be what failed. The text is only ever an argument."""
    title, text = (well_formed(each).replace("\0", "") for each in (title, text))
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, title, 0x10010)  # an error's icon, and in front
        return
    script = (
        "on run given",
        "display alert (item 1 of given) message (item 2 of given) as critical",
        "end run",
    )
    latin = [os.fsdecode(each.encode("latin-1", "replace")) for each in (title, f" {text}")]  # xmessage's own
    commands = (
        ["osascript", *(part for line in script for part in ("-e", line)), "--", title, text],
        ["zenity", "--error", "--no-markup", f"--title={title}", f"--text={text}"],
        ["kdialog", f"--title={title}", f"--error={text.replace('<', '‹')}"],  # it would read that as markup
        ["xmessage", "-center", "-title", *latin],
    )
    # PyInstaller points this at the game's own libraries, which are not those of the desktop's programs.
    variables = os.environ | {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
    for command in [each for each in commands if shutil.which(each[0])][:1]:
        subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
