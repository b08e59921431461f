"""What physics acts on."""
