"""The screens, the words and the art of the `interface` demo."""
