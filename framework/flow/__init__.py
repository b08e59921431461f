"""What happens when: game states, timers, tweens and coroutines."""
