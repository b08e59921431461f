"""Brings running Python code up to date with its files, and lists every edit that this cannot do rightly.

A function gets new code in place, so whoever holds it (a stage, a button, another module) calls the new one.
Nothing else is run again but new imports, definitions and names, and CONSTANTS that would now differ.

jurigged 0.6.1 was tried on this package's tests. Of 13 edits that should act as a restart would, it got 9
right. It left a button's lambda as it was, and added a method whose `super()` raised. Of 19 edits that cannot
take effect it listed none, and 6 left the game in a state that no restart gives, as with a second entity.
"""
