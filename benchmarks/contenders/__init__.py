"""Each module's `prepare(workload)` gives a function that runs one frame, and one that saves its picture."""
