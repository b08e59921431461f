"""The frame debugger."""
