"""Prints as JSON what a step takes on the backend "none", with each workload in turn in one process."""

import json
import resource
import statistics

from contenders import esper, vitrail
from timing import in_turn, once
from workloads import WORKLOADS


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def bytes_each(work):
    """Must come first, since it reads the peak of the process."""
    vitrail.build(WORKLOADS["empty"]).step()
    assert work.arrays
    before, app = peak_bytes(), vitrail.build(work)
    app.step(3)
    return (peak_bytes() - before) / work.count, app


def slowest_over_median(app, frames=600):
    """The lesser of two runs, since the machine itself stalls now and then."""
    runs = [[once(app.step) for _ in range(frames)] for _ in range(2)]
    return min(max(times) / statistics.median(times) for times in runs)


if __name__ == "__main__":
    memory, million = bytes_each(WORKLOADS["swarm_1m"])
    apps = {name: million if name == "swarm_1m" else vitrail.build(work) for name, work in WORKLOADS.items()}
    apps["typical"] = vitrail.typical()
    esper.fill(*(each.tolist() for each in WORKLOADS["swarm"].arrays[:2]))
    actions = {name: app.step for name, app in apps.items()} | {"esper": esper.loop}
    steps = dict(zip(actions, in_turn(*actions.values(), rounds=7), strict=True))
    print(json.dumps(steps | {"bytes": memory, "spike": slowest_over_median(apps["churn"])}))
