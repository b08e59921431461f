"""What a player sees when a built game crashes."""

import json
import sys

import pytest
from processes import python

from vitrail.crashes import show_message

CRASH = """
import vitrail.crashes
vitrail.crashes.report_crashes("Moon", "moon saves")
raise ValueError("<b>$(oops)</b> %s")
"""


def test_a_crash_is_logged_and_the_log_before_is_kept(tmp_path):
    for _ in range(2):
        result = python("-c", CRASH, VITRAIL_USER_FOLDER=str(tmp_path), VITRAIL_FRAMES="1")

    logs = [(tmp_path / "moon saves" / name).read_text() for name in ("game.log", "previous.log")]
    assert result.returncode == 1 and [each.count("Traceback") for each in logs] == [1, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="The desktop's program is a stand-in.")
@pytest.mark.parametrize("can_write", [True, False])
def test_the_player_is_shown_the_error_as_plain_text(tmp_path, can_write):
    zenity = tmp_path / "zenity"
    zenity.write_text(
        f"#!{sys.executable}\nimport json, sys\njson.dump(sys.argv, open({f'{zenity}.json'!r}, 'w'))"
    )
    zenity.chmod(0o755)

    python("-c", CRASH, PATH=str(tmp_path), VITRAIL_USER_FOLDER=str(tmp_path if can_write else zenity))

    *_, markup, title, text = json.loads((tmp_path / "zenity.json").read_text())
    assert (markup, title) == ("--no-markup", "--title=Moon") and "ValueError: <b>$(oops)</b> %s" in text
    assert (str(tmp_path / "moon saves/game.log") in text) == can_write


@pytest.mark.skipif(sys.platform != "linux", reason="The desktop's program is a stand-in.")
def test_xmessage_gets_accents_in_the_only_encoding_that_it_shows(tmp_path, monkeypatch):
    (tmp_path / "xmessage").write_text('#!/bin/sh\nprintf "%s|" "$@" > "$0.txt"')
    (tmp_path / "xmessage").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    show_message("Café", "clé 月")

    assert (tmp_path / "xmessage.txt").read_text("latin-1") == "-center|-title|Café| clé ?|"
