"""Reads which modules a program is sure to import, so that it can start from an image that has them.

This runs before the program does. If the host knows any of the modules as packages, it unwinds the interpreter and
starts it again: see packages/image-choice.ts. What is not found here is imported in the usual way.
"""

import _ast
import os
import sys

from .command_line import CommandLine
from .kernel import ask
from .packages import SITE

_LIBRARY = os.path.dirname(SITE)
_MAX_FILES = 32
_MAX_SOURCE_BYTES = 2**20
# After a statement with one of these words, an import might not go as it went when the image was made.
_DISTURBING = (
    "environ",
    "putenv",
    "chdir",
    "sys.path",
    "sys.modules",
    "meta_path",
    "__import__",
    "settrace",
    "setprofile",
)
_TEST_RUNNERS = ("pytest", "unittest")
_IGNORE_WARNINGS = ("ignore", None, Warning, None, 0)


def _parse(source: str) -> list[_ast.stmt]:
    """Errors and warnings are for the real compilation to report."""
    filters = vars(sys.modules.get("warnings") or __import__("_warnings"))["filters"]
    filters.insert(0, _IGNORE_WARNINGS)
    try:
        tree = compile(source, "", "exec", _ast.PyCF_ONLY_AST | _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    finally:
        del filters[0]
    return tree.body if isinstance(tree, _ast.Module) else []


def _read(path: str) -> str:
    try:
        # To read anything else, such as a pipe, would take its text from the program.
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_SOURCE_BYTES:
            return ""
        with open(path, "rb") as file:
            return file.read().decode(errors="replace").removeprefix("\ufeff")
    except OSError:
        return ""


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder or ".")
    except OSError:
        return []


def _attributes_of(name: str, source: str) -> set[str]:
    """The words that follow `name.` anywhere in the text."""
    found: set[str] = set()
    for rest in source.split(f"{name}.")[1:]:
        length = next((at for at, letter in enumerate(rest[:64]) if not (letter.isalnum() or letter == "_")), 64)
        found.add(rest[:length])
    return found


class _Search:
    """Follows the imports at the top level of a program, and of its own modules."""

    def __init__(self, own_folders: list[str], site_folders: list[str]) -> None:
        self._own_folders = own_folders
        self._site_folders = site_folders
        self._modules: set[str] = set()
        self._attributes: set[str] = set()
        self._files: set[str] = set()
        self._is_disturbed = False

    def read_source(self, source: str, package: str = "", is_main: bool = True) -> None:
        if any(word in source for word in ("import", "exec(")):
            self._read_block(_parse(source), source, source.split("\n"), package, is_main)

    def _read_block(self, block: list[_ast.stmt], source: str, lines: list[str], package: str, is_main: bool) -> None:
        for statement in block:
            if self._is_disturbed:
                return
            text = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
            if isinstance(statement, _ast.Import):
                for alias in statement.names:
                    bound = alias.name if alias.asname else alias.name.partition(".")[0]
                    if self.note(alias.name):
                        self._attributes.update(
                            f"{bound}.{word}" for word in _attributes_of(alias.asname or bound, source)
                        )
            elif isinstance(statement, _ast.ImportFrom):
                parents = package.split(".")[: package.count(".") + 2 - statement.level] if statement.level else []
                module = ".".join(filter(None, [*parents, statement.module]))
                for name in (module, *(f"{module}.{alias.name}" for alias in statement.names)):
                    self.note(name)
            elif isinstance(statement, _ast.Try):
                self._read_block(statement.body, source, lines, package, is_main)
            elif (
                is_main
                and isinstance(statement, _ast.If)
                and text.replace("'", '"').startswith('if __name__ == "__main__":')
            ):
                self._read_block(statement.body, source, lines, package, is_main)
            else:
                self._is_disturbed = any(word in text for word in _DISTURBING)
                if isinstance(statement, _ast.Expr | _ast.Assign) and ("exec(" in text or "run_path(" in text):
                    self.read_files(text.replace("'", '"').split('"')[1::2])

    def read_files(self, words: list[str]) -> None:
        """Those of the words that name Python files."""
        for path in words:
            if path.endswith(".py") and path not in self._files and len(self._files) < _MAX_FILES:
                self._files.add(path)
                self.read_source(_read(path), is_main=False)

    def note(self, module: str) -> bool:
        """True if the module may be a package's."""
        parts = module.split(".")
        if not parts[0] or parts[0] in sys.stdlib_module_names:
            return False
        for folder in self._own_folders:
            if self._follow(folder, parts):
                return False
        # The library has a few modules of Sandglass's own, which come before any package.
        if os.path.exists(f"{_LIBRARY}/{parts[0]}") or os.path.exists(f"{_LIBRARY}/{parts[0]}.py"):
            return False
        self._modules.add(module)
        return True

    def _follow(self, folder: str, parts: list[str]) -> bool:
        """Reads the program's own module and its parents. False if this folder has none of them."""
        is_found = False
        for count in range(1, len(parts) + 1):
            stem = os.path.join(folder, *parts[:count])
            for path, package in ((f"{stem}/__init__.py", parts[:count]), (f"{stem}.py", parts[: count - 1])):
                if path not in self._files and not os.path.isfile(path):
                    continue
                is_found = True
                if path not in self._files and len(self._files) < _MAX_FILES:
                    self._files.add(path)
                    self.read_source(_read(path), ".".join(package), is_main=False)
                break
        return is_found

    def _own_names(self) -> set[str]:
        """The top-level modules that would be found before a package's."""
        folders = self._own_folders + self._site_folders
        for folder in self._site_folders:
            for name in _names_in(folder):
                if name.endswith(".pth"):
                    folders += [os.path.join(folder, line) for line in _read(f"{folder}/{name}").splitlines() if line]
        return {
            name.partition(".")[0]
            for folder in folders
            for name in _names_in(folder)
            if name.endswith((".py", ".pyc", ".so")) or os.path.isfile(os.path.join(folder, name, "__init__.py"))
        }

    def restart(self) -> None:
        """Returns only if there is nothing to gain."""
        if not self._modules:
            return
        own_names = self._own_names()
        modules = [module for module in self._modules if module.partition(".")[0] not in own_names]
        if modules:
            wish = {"modules": sorted(modules), "attributes": sorted(self._attributes), "ownNames": sorted(own_names)}
            ask("packages.restart", wish)


def _folders_on_path() -> list[str]:
    return [folder for folder in sys.path if not folder.startswith(_LIBRARY)]


def _test_files(arguments: list[str]) -> list[str]:
    """What a test runner is likely to import: the files and modules that it is given, or else those that it finds."""
    words = [word.partition("::")[0] for word in arguments if not word.startswith("-")]
    stems = [word.replace(".", "/") for word in words]
    named = [path for path in (*words, *(f"{stem}.py" for stem in stems)) if os.path.isfile(path)]
    folders = [word for word in words if os.path.isdir(word)] or [".", "tests"]
    found = [f"{folder}/{name}" for folder in folders for name in sorted(_names_in(folder)) if name.startswith("test")]
    return [f"{folder}/conftest.py" for folder in folders] + (named or found)


def restart_for_command(command: CommandLine, adds_own_folder: bool, site_folders: list[str]) -> None:
    """Before the folders of site-packages are on `sys.path`."""
    first = command.argv[0]
    if command.target is None and first in ("", "-"):
        return
    own_folder = os.path.dirname(os.path.realpath(first)) if command.target is None else ""
    search = _Search([own_folder] * adds_own_folder + _folders_on_path(), site_folders)
    if command.target is None:
        search.read_source(_read(first))
    elif first == "-c":
        search.read_source(command.target)
        # A child of `multiprocessing` is told where its parent's program is, and runs that first.
        search.read_files(command.argv[2:] if command.argv[1:2] == ["--multiprocessing-fork"] else [])
    else:
        # Importing a package is the first step to running it, or a module of it.
        parent = command.target.rpartition(".")[0]
        search.note(parent or command.target)
    if (os.path.basename(first) if command.target is None else command.target) in _TEST_RUNNERS:
        search.read_files(_test_files(command.argv[1:]))
    search.restart()


def restart_for_cell(source: str) -> None:
    folders = _folders_on_path()
    search = _Search(folders[:1], folders[1:])
    search.read_source(source.removeprefix("\ufeff"))
    search.restart()
