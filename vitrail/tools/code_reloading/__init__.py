"""Brings running Python code up to date with its files, and lists every edit that this cannot do rightly.

A function gets new code in place, so whoever holds it (a stage, a button, another module) calls the new one.
Nothing else is run again but new imports, definitions and names, and CONSTANTS that would now differ.
"""
