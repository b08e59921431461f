"""The renderer. A frame goes through its folders in this order, and each imports only those before it.

extract: features give renderables, which become rows of the instance table
cull:    which rows, and which lights, reach a view
queue:   those rows batched and sorted into a draw list
shadows: where shadow maps lie, and which parts of them are out of date
record:  a command buffer for each camera, which is reused while nothing but data changes
passes:  what a pipeline records; the device then executes it
"""
