"""The renderer. A frame goes through its folders in this order, and each imports only those before it.

extract: features give renderables, which become rows of the instance table
cull:    which rows, and which lights, reach a view
queue:   those rows batched and sorted into a draw list
shadows: where shadow maps lie, and which parts of them are out of date
record:  turns a pass's requests into device commands, and notes what those depend on
passes:  what a pipeline records; the device then executes it
"""
