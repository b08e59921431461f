"""The World and the frame, which put together the entities, states, tasks, input and sound below them."""
