"""Times rivals in turn, so that a busy machine slows them alike, and prints ratios as a table."""

import statistics
import subprocess
import sys
import time
from pathlib import Path


def once(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def median(action, seconds=0.3):
    action()
    times = [once(action) for _ in range(3)]
    while sum(times) < seconds * 1000:
        times.append(once(action))
    return statistics.median(times)


def in_turn(*actions, rounds=5):
    """The median milliseconds of each action."""
    results = [[median(action) for action in actions] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*results, strict=True)]


def processes_in_turn(*commands, rounds=3):
    """The same for scripts in this folder, each of which prints its milliseconds last."""

    def run(script, *arguments):
        command = [sys.executable, Path(__file__).with_name(script), *map(str, arguments)]
        return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1])

    results = [[run(*command) for command in commands] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*results, strict=True)]


def heading():
    print("| Measure | Vitrail | Against | Ratio | Target |\n|---|---|---|---|---|")


def row(measure, ours, theirs, most=None):
    verdict = "" if most is None else f"≤ {most:g}" + (", **missed**" if ours / theirs > most else "")
    print(f"| {measure} | {ours:.2f} ms | {theirs:.2f} ms | {ours / theirs:.2f} | {verdict} |", flush=True)
