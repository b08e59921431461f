"""For the reference: shows a `@settings` class as the dataclass it is, and hides what is `_internal`."""

import ast

import griffe


class SettingsClasses(griffe.Extension):
    def on_class_instance(self, *, cls, **_):
        if any(each.callable_path == "vitrail.framework.settings.settings" for each in cls.decorators):
            dataclass = griffe.ExprName("dataclasses.dataclass")
            cls.decorators.append(griffe.Decorator(dataclass, lineno=None, endlineno=None))

    def on_class(self, *, cls, **_):
        """It runs once the bases are known, so it also hides a member that overrides an internal one."""
        for owner in (each for each in (cls, *cls.mro()) if "_internal" in each.members):
            for name in ast.literal_eval(str(owner.members["_internal"].value)).split():
                cls.members.pop(name, None)

    def on_attribute_instance(self, *, attr, **_):
        if isinstance(attr.annotation, griffe.ExprSubscript) and str(attr.annotation.left) == "Annotated":
            attr.annotation = attr.annotation.slice.elements[0]
