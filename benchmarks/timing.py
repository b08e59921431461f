"""Times rivals in turn, so that a busy machine slows them alike, and prints ratios as a table."""

import statistics
import subprocess
import sys
import time
from pathlib import Path


def once(action, clock=time.perf_counter):
    start = clock()
    action()
    return (clock() - start) * 1000


def median(action, seconds=0.3, clock=time.perf_counter):
    action()
    times, end = [], time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        times.append(once(action, clock))
    return statistics.median(times)


def in_turn(*actions, rounds=5):
    """The median milliseconds of each action."""
    results = [[median(action) for action in actions] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*results, strict=True)]


def run(script, *arguments):
    """The last line that a script in this folder prints."""
    command = [sys.executable, Path(__file__).with_name(script), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{script} {arguments} failed:\n{result.stderr}")
    return result.stdout.splitlines()[-1]


def processes_in_turn(*commands, rounds=3):
    """The same for scripts in this folder, each of which prints its milliseconds last."""
    results = [[float(run(*command)) for command in commands] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*results, strict=True)]


def heading():
    print("| Measure | Vitrail | Against | Ratio | Target |\n|---|---|---|---|---|")


def row(measure, ours, theirs, most=None):
    verdict = "" if most is None else f"≤ {most:g}" + (", **missed**" if ours / theirs > most else "")
    print(f"| {measure} | {ours:.2f} ms | {theirs:.2f} ms | {ours / theirs:.2f} | {verdict} |", flush=True)
