"""Where things are in the interpreter's memory. engine/layout.ts is the table, and says what each entry is."""

import sys

# The build hands it over as a literal.
_table: dict[str, dict[str, int]] = eval(sys.__dict__.pop("_layout"))


class Group:
    def __init__(self, name: str) -> None:
        vars(self).update(_table[name])

    def __getattr__(self, name: str) -> int:
        raise AttributeError(f"layout.ts has no entry {name}")


Address = Group("Address")
Variable = Group("Variable")
Slot = Group("Slot")
Interceptor = Group("Interceptor")
Trigger = Group("Trigger")
Packages = Group("Packages")
Token = Group("Token")
Thread = Group("Thread")
Interpreter = Group("Interpreter")
Config = Group("Config")
Frame = Group("Frame")
Field = Group("Field")
