"""Prints the milliseconds of one contender's frame: one_run.py CONTENDER WORKLOAD [PNG]"""

import importlib
import sys

from timing import median
from workloads import WORKLOADS

frame, save = importlib.import_module(f"contenders.{sys.argv[1]}").prepare(WORKLOADS[sys.argv[2]])
for _ in range(2):
    frame()
for path in sys.argv[3:]:
    save(path)
print(median(frame, seconds=0.7))
