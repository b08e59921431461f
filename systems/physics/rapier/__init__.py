"""The physics backend of the desktop. Nothing else imports rapier, and none of its objects leaves here."""
