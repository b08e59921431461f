"""From components to command buffers."""
