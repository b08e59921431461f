"""A recording whose checksums are out of date gets new ones from the same input."""

import json
import re
import shlex

import pytest
import toy
import typist
from processes import ROOT, output, vitrail

from vitrail import ArgumentError, AssetError, ReplayError, replay

STORED = ROOT / "tests/stored"


def all_but_checksums(path):
    header, *lines = map(json.loads, path.read_text("utf-8").splitlines())
    frames = [line for line in lines if "checksums" not in line]
    for line in (header, *frames):
        if header["version"] == 1 or line.get("window", {}).keys() == {"size"}:
            line.pop("window", None)  # version 1 has the size in "screen" alone
    return header["seed"], header["global_seed"], header["screen"], frames


@pytest.fixture
def old(tmp_path):
    """Of version 1, with a result in its second frame that is not today's."""
    lines = list(map(json.loads, (STORED / "recording-v1.jsonl").read_text("utf-8").splitlines()))
    for line in lines:
        if "checksums" in line:
            line["checksums"] = {"time": 1} if line["frame"] == 2 else {}
    (path := tmp_path / "old play.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def advice(old):
    with pytest.raises(ReplayError, match=r"in frame 2, in time.*corrected a result.*afresh") as caught:
        replay(old, toy.build)
    return re.findall("`(.*?)`", str(caught.value))


def assert_is_a_fresh_copy(new, old):
    assert all_but_checksums(new) == all_but_checksums(old)
    assert new.read_text("utf-8").count('"checksums"') == 43
    with replay(new, toy.build) as app:
        tally = app.world.resources[toy.Tally]
        assert (tally.kicks, tally.crates, app.time.frame) == (2, 3, 43)


def test_the_command_that_the_error_gives_works(offscreen_app, old, tmp_path):
    arguments = [toy.__file__ if each == "GAME.py" else each for each in shlex.split(advice(old)[0])[1:]]

    said = output(vitrail(*arguments, "--offscreen", cwd=tmp_path))

    assert "Saved" in said and "did not differ" not in said
    assert_is_a_fresh_copy(tmp_path / "NEW.jsonl", old)


def test_the_call_that_the_error_gives_works(old, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    eval(advice(old)[1], {"replay": replay, "build": toy.build}).close()

    assert_is_a_fresh_copy(tmp_path / "NEW.jsonl", old)


def test_the_layout_the_window_and_the_clipboard_are_copied(tmp_path):
    replay(STORED / "recording-v2.jsonl", typist.build, record=tmp_path / "new.jsonl").close()

    assert all_but_checksums(tmp_path / "new.jsonl") == all_but_checksums(STORED / "recording-v2.jsonl")


def test_a_recording_is_not_written_over_by_its_own_replay(old):
    before = old.read_bytes()

    with pytest.raises(AssetError, match="Record to another file"):
        replay(old, toy.build, record=old)
    with pytest.raises(ArgumentError, match="the path of a file"):
        replay(old, toy.build, record=True)

    assert old.read_bytes() == before
