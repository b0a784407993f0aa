"""Imports packages in a process that has no program, after which its memory is saved: see packages/image-store.ts.

A program that starts from that image must get what it would have got by importing them itself. So this notes all that
the imports see of their surroundings, for the host to compare, and gives each process its own random state.
"""

import _frozen_importlib as bootstrap
import gc
import os
import random
import sys
from collections.abc import Callable
from types import ModuleType

from . import packages, preloaded, scheduler, shutdown
from .kernel import ask
from .streams import open_stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

# These three grow with each step that an image is made by.
_names = {"random"}
# C reads the time zone, and is not watched.
_surroundings: "dict[str, Any]" = {"variables": {"TZ": None}, "cwd": None, "pid": None}
_reseeders: list[Callable[[], object]] = []


def _count_draws() -> int:
    return ask("packages.countDraws")


class _WatchedVariables(dict[bytes, bytes]):
    """Stands for the dict behind `os.environ`."""

    def __getitem__(self, key: bytes) -> bytes:
        value = self.get(key)
        _surroundings["variables"].setdefault(os.fsdecode(key), value and os.fsdecode(value))
        return super().__getitem__(key)


class _Watch:
    """Wraps a few functions for as long as the imports run. A module that keeps a wrapper gets the plain behaviour."""

    def __init__(self) -> None:
        self.is_on = True
        # False once an import has made something that every process would then share.
        self.is_sound = True
        self._explained_draws = 0
        self._originals: list[tuple[object, str, object]] = []
        self._wrap(bootstrap, "_load_unlocked", self._load)
        self._wrap(bootstrap, "_find_spec", self._find)
        self._wrap(random.Random, "seed", self._seed)
        self._wrap(os, "getcwd", lambda call: self._note("cwd", call()))
        self._wrap(os, "getpid", lambda call: self._note("pid", call()))

    def _wrap(self, owner: object, name: str, handler: "Callable[..., Any]") -> None:
        original = getattr(owner, name)

        def wrapper(*args: object, **kwargs: object) -> object:
            return handler(original, *args, **kwargs) if self.is_on else original(*args, **kwargs)

        self._originals.append((owner, name, original))
        setattr(owner, name, wrapper)

    def end(self) -> None:
        self.is_on = False
        for owner, name, original in self._originals:
            setattr(owner, name, original)

    def _note(self, fact: str, value: object) -> object:
        _surroundings[fact] = value
        return value

    def _find(self, find: "Callable[..., Any]", name: str, *rest: object) -> object:
        _names.add(name.partition(".")[0])
        return find(name, *rest)

    def _seed(self, seed: "Callable[..., None]", generator: random.Random, *args: object, **kwargs: object) -> None:
        before = _count_draws()
        seed(generator, *args, **kwargs)
        if drawn := _count_draws() - before:
            self._explained_draws += drawn
            _reseeders.append(generator.seed)

    def _load(self, load: "Callable[[ModuleSpec], ModuleType]", spec: "ModuleSpec") -> ModuleType:
        before = _count_draws() - self._explained_draws
        module = load(spec)
        if drawn := _count_draws() - self._explained_draws - before:
            self._explained_draws += drawn
            self._explain_draws(module)
        return module

    def _explain_draws(self, module: ModuleType) -> None:
        """The module took random bytes as it loaded. By custom, `seed()` has one with a generator take new ones."""
        if callable(seed := vars(module).get("seed")):
            _reseeders.append(seed)
        elif module.__name__ == "multiprocessing.process":
            _reseeders.append(lambda: setattr(module.current_process(), "authkey", os.urandom(32)))
        else:
            self.is_sound = False


def _import_all(modules: list[str], attributes: list[str]) -> bool:
    try:
        for module in modules:
            __import__(module)
        for attribute in attributes:
            parent, _, name = attribute.rpartition(".")
            getattr(sys.modules.get(parent), name, None)
    except BaseException:
        # The program will meet the same error, and may be ready for it.
        return False
    return True


# What the imports have put in the environment, which is then each process's too.
_added_variables: dict[str, str] = {}


def make(modules: list[str], attributes: list[str], variables: list[str]) -> None:
    """Says nothing to the host if there can be no image."""
    given = dict(variable.split("=", 1) for variable in variables)
    os.environ.update(given | _added_variables)
    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        open_stream(fd, name, "")
    packages.install()
    environs = [vars(os.environ), vars(os.environb)]
    watched = _WatchedVariables(environs[0]["_data"])
    for environ in environs:
        environ["_data"] = watched
    known = set(sys.modules)
    random_state = random.getstate()
    # Nearly all that an import makes stays, so to look for garbage meanwhile is time lost.
    gc.disable()

    watch = _Watch()
    is_imported = _import_all(modules, attributes)
    watch.end()
    if not is_imported or not watch.is_sound or scheduler.others or random.getstate() != random_state:
        return

    plain = dict(watched.items())
    for environ in environs:
        environ["_data"] = plain
    _added_variables.update({name: value for name, value in os.environ.items() if given.get(name) != value})
    os.environ.clear()
    # Modules that the engine's image held ready were never sought.
    _names.update(name.partition(".")[0] for name in sys.modules.keys() - known)
    shutdown.note_image()
    gc.freeze()
    gc.enable()
    ask("packages.describeImage", {"modules": list(sys.modules), "names": list(_names), **_surroundings})


def renew() -> None:
    """For each process that starts from the image, once it has its environment."""
    os.environ.update(_added_variables)
    preloaded.renew_taken()
    for reseed in _reseeders:
        reseed()
