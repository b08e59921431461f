"""The inspector, on Dear ImGui. Only `switch.py` may be imported without the `inspector` extra."""
