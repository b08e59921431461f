"""What every user interface is made of. The widgets themselves are in `components/widgets/`."""
