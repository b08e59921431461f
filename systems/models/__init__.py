"""Models: loading their files, and spawning them."""

from vitrail.systems.models import loading  # noqa: F401  (which registers the type and its readers)
