"""Modules that the image holds ready, outside sys.modules, so that importing them takes no time.

A program sees what it would if they were imported afresh. Where it could tell the difference, because a file of its own
has the name of one or because it has changed the import system, they are all given up and loaded from disk.
"""

import _frozen_importlib as bootstrap
import builtins
import posix
import sys
import time

Module = type(sys)

_LIBRARY: str = sys._stdlib_dir
_modules: dict[str, Module] = {}
# For each module, all that importing it would import.
_needs: dict[str, tuple[str, ...]] = {}
_taken: set[str] = set()
_meta_path = list(sys.meta_path)
_load_from_disk = bootstrap._find_and_load
# urllib3 takes the platform's name to mean that it has a page's `fetch` and no sockets. Here it is the other way round.
_BROWSER_TRANSPORT = "urllib3.contrib.emscripten"


def _is_shadowed(names: list[str]) -> bool:
    if _LIBRARY not in sys.path:
        return True
    tops = {name.partition(".")[0] for name in names}
    for folder in sys.path[: sys.path.index(_LIBRARY)]:
        try:
            if not tops.isdisjoint([entry.partition(".")[0] for entry in posix.listdir(folder or ".")]):
                return True
        except FileNotFoundError:
            pass
        except (OSError, TypeError, ValueError):
            return True
    return False


def _renew(name: str, module: Module) -> None:
    """Repeats what a module's import does differently in each process."""
    if name == "random":
        module.seed()
    elif name == "logging":
        module._startTime = time.time_ns()


def renew_taken() -> None:
    """For a process that starts from an image in which some were already imported."""
    for name in sorted(_taken):
        _renew(name, _modules[name])


def _take(name: str) -> bool:
    needs = _needs[name]
    wanted = [each for each in needs if each not in _taken]
    is_intact = all(sys.modules.get(each) is (_modules[each] if each in _taken else None) for each in needs)
    if not is_intact or sys.meta_path[: len(_meta_path)] != _meta_path or _is_shadowed(wanted):
        _needs.clear()
        return False
    _taken.update(wanted)
    for each in wanted:
        module = sys.modules[each] = _modules[each]
        parent, _, child = each.rpartition(".")
        if parent in _modules and child not in vars(_modules[parent]):
            setattr(_modules[parent], child, module)
        _renew(each, module)
    return True


def _find_and_load(name: str, import_: object) -> Module:
    if name in _needs and name not in sys.modules and _take(name):
        return sys.modules[name]
    if name == _BROWSER_TRANSPORT:
        module = sys.modules[name] = Module(name)
        module.inject_into_urllib3 = lambda: None
        return module
    if name == "matplotlib":
        # So that `plt.show()` makes displays.
        sys.modules["os"].environ.setdefault("MPLBACKEND", "module://_sandglass.page.figures")
    return _load_from_disk(name, import_)


def _trace_imports(names: list[str]) -> dict[str, set[str]]:
    """Imports the modules. Returns what each module that this loads imports itself."""
    uses: dict[str, set[str]] = {}
    loading: list[set[str]] = [set()]
    known = set(sys.modules)
    stock_load, stock_import = bootstrap._load_unlocked, builtins.__import__

    def load(spec: bootstrap.ModuleSpec) -> Module:
        loading[-1].add(spec.name)
        loading.append(uses.setdefault(spec.name, set()))
        before = set(sys.modules)
        try:
            return stock_load(spec)
        finally:
            # Some modules put others in sys.modules by hand.
            for alias in sys.modules.keys() - before - uses.keys():
                uses[alias] = {spec.name}
                loading[-1].add(alias)
            loading.pop()

    def import_(name: str, scope: dict = {}, local: object = None, parts: tuple = (), level: int = 0) -> Module:
        module = stock_import(name, scope, local, parts, level)
        whole = bootstrap._resolve_name(name, scope["__package__"], level) if level else name
        loading[-1].update([whole], [f"{whole}.{part}" for part in parts or ()])
        return module

    bootstrap._load_unlocked, builtins.__import__ = load, import_
    for name in names:
        stock_import(name)
    bootstrap._load_unlocked, builtins.__import__ = stock_load, stock_import
    return {name: uses[name] for name in sys.modules if name not in known}


def load(names: list[str]) -> dict[str, Module]:
    uses = _trace_imports(names)
    for name in uses:
        found = [name]
        for each in found:
            found += sorted({*uses[each], each.rpartition(".")[0]}.intersection(uses).difference(found))
        _needs[name] = tuple(found)
    _modules.update((name, sys.modules.pop(name)) for name in uses)
    for name, module in _modules.items():
        parent, _, child = name.rpartition(".")
        if parent in _modules and name not in _needs[parent] and vars(_modules[parent]).get(child) is module:
            delattr(_modules[parent], child)
    # With this file name, tracebacks and warnings pass over the frame as they do over importlib's own.
    _find_and_load.__code__ = _find_and_load.__code__.replace(co_filename=_load_from_disk.__code__.co_filename)
    bootstrap._find_and_load = _find_and_load
    return _modules
