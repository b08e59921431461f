"""What knows nothing of any particular component: storage, maths, graphics and the platform."""
