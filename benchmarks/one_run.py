"""Prints the milliseconds of one contender's frame: one_run.py CONTENDER WORKLOAD MODE [PNG]

MODE is "whole"; "read", which also reads the pixels back; "engine", the main thread's time with the
rasteriser out of the way; or "first", which prints the time of day when the first frame is done.
"""

import importlib
import os
import sys
import time

from timing import median
from workloads import WORKLOADS

contender, workload, mode, *pictures = sys.argv[1:]
if mode == "engine" and contender != "pygfx":  # Mesa's Vulkan draws on threads of its own anyway
    os.environ["GALLIUM_NOOP"] = "1"
frame, save = importlib.import_module(f"contenders.{contender}").prepare(WORKLOADS[workload])
frame()
if mode == "first":
    print(time.time() * 1000)
elif mode == "read":
    print(median(lambda: (frame(), save(None)), 0.7))
else:
    frame()
    for path in pictures:
        save(path)
    print(median(frame, 0.7, time.thread_time if mode == "engine" else time.perf_counter))
