"""Finds modules in the packages of `pythonPackages()`. packages/extensions.ts is the other half.

They are in a read-only site-packages folder at the end of `sys.path`. It starts empty, and a package appears in it,
with all that it depends on, when the import system first looks there for one of its modules.
"""

import _frozen_importlib_external as external
import sys

from . import word_size
from .kernel import ask

# Importing `typing` would put it in every program's `sys.modules`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from importlib.machinery import ModuleSpec
    from importlib.metadata import Distribution, DistributionFinder
    from types import CodeType, FrameType, ModuleType
    from typing import Any

SITE: str = vars(sys)["_stdlib_dir"] + "/site-packages"


def _request(name: str, argument: str, module: str) -> "Any":
    answer = ask(f"packages.{name}", argument)
    if "failure" in answer:
        raise ImportError(f"{module} is not available in this sandbox. {answer['failure']}", name=module)
    return answer["found"]


def mount(package: str, module: str) -> None:
    """Makes a package's files appear, if there is such a package. `module` is what an error is to name."""
    if not _request("mount", package, module):
        return
    word_size.expect_packages()
    for folder, finder in sys.path_importer_cache.items():
        if folder.startswith(SITE) and isinstance(finder, external.FileFinder):
            finder.invalidate_caches()
    # It remembers a folder's packages by the time of the folder's last change, which here is fixed.
    if metadata := sys.modules.get("importlib.metadata"):
        metadata.MetadataPathFinder.invalidate_caches()


def _is_in_try(code: "CodeType", offset: int) -> bool:
    """Reads the code's table of handlers: for each, a start, a length, a target and a depth, in units of two bytes."""
    numbers: list[int] = []
    value = 0
    for byte in code.co_exceptiontable:
        value = value << 6 | byte & 63
        if not byte & 64:
            numbers.append(value)
            value = 0
    return any(start <= offset // 2 < start + length for start, length in zip(numbers[::4], numbers[1::4], strict=True))


def _is_optional(frame: "FrameType | None") -> bool:
    """Whether a package, as it loads, only tries whether a module is there.

    pandas tries a dozen. To fetch them would cost far more than pandas itself, and would change how it behaves.
    """
    is_guarded = False
    while frame:
        code = frame.f_code
        if code.co_filename.startswith(SITE):
            is_guarded = is_guarded or _is_in_try(code, frame.f_lasti)
        elif code.co_filename.endswith("/importlib/util.py") or code.co_filename == "<frozen importlib.util>":
            is_guarded = True
        if code.co_name == "<module>":
            return is_guarded and code.co_filename.startswith(SITE)
        frame = frame.f_back
    return False


class SiteFinder(external.FileFinder):
    """The finder of the folder itself."""

    def find_spec(self, fullname: str, target: "ModuleType | None" = None) -> "ModuleSpec | None":
        is_wanted = fullname not in sys.stdlib_module_names and not _is_optional(sys._getframe(1))
        if is_wanted and (package := _request("providerOf", fullname, fullname)):
            mount(package, fullname)
        return super().find_spec(fullname, target)


class MetadataFinder:
    """Lets `importlib.metadata.version("numpy")` work before numpy is imported."""

    @staticmethod
    def find_spec(*_arguments: object) -> None:
        return None

    @staticmethod
    def find_distributions(context: "DistributionFinder.Context | None" = None) -> "Iterator[Distribution]":
        # A generator, so that it runs only if the usual finder has found nothing.
        if context is None or not context.name or SITE not in context.path or _is_optional(sys._getframe(1)):
            return
        metadata = sys.modules["importlib.metadata"]
        if not any(metadata.MetadataPathFinder.find_distributions(context)):
            mount(context.name, context.name)
            yield from metadata.MetadataPathFinder.find_distributions(context)


def _find_site(path: str) -> SiteFinder:
    if path != SITE:
        raise ImportError
    return SiteFinder(SITE, *vars(external)["_get_supported_file_loaders"]())


def install() -> None:
    """After every other folder, so that a program's own files and what pip has installed come first."""
    if SITE in sys.path:
        sys.path.remove(SITE)
    else:
        sys.path_hooks.insert(0, _find_site)
        sys.meta_path.append(MetadataFinder())
    sys.path.append(SITE)
