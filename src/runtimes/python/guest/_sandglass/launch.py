"""Makes the image into one run's process. CPython's own main function then runs the program."""

import builtins
import os
import site
import sys

from . import internals
from .command_line import CommandLine, Ends, refusal
from .layout import Address, Packages
from .local_time import tzset
from .streams import open_stream

_SITE_PACKAGES = "lib/python%d.%d/site-packages" % sys.version_info[:2]
# Switches, by the member of sys.flags and the field of PyConfig that count them.
_COUNTED = [
    ("b", "bytes_warning", "bytes_warning"),
    ("i", "inspect", "inspect"),
    ("i", "interactive", "interactive"),
    ("O", "optimize", "optimization_level"),
    ("q", "quiet", "quiet"),
    ("P", "safe_path", "safe_path"),
    ("x", None, "skip_source_first_line"),
    ("E", "ignore_environment", None),
    ("I", "isolated", None),
    ("s", "no_user_site", None),
    ("S", "no_site", None),
]
_SWITCH_VARIABLES = {
    "PYTHONOPTIMIZE": "O",
    "PYTHONSAFEPATH": "P",
    "PYTHONNOUSERSITE": "s",
}


def _apply_switches(switches: str) -> None:
    for letter, flag, field in _COUNTED:
        if count := min(switches.count(letter), 2):
            if flag:
                internals.set_flag(flag, True if flag == "safe_path" else count)
            if field:
                internals.configure(field, count)
    if "E" in switches:
        internals.configure("use_environment", 0)
    if "O" in switches:
        vars(builtins)["__debug__"] = False


def _apply_extras(extras: list[str]) -> None:
    for extra in extras:
        name, equals, value = extra.partition("=")
        if name == "int_max_str_digits" and value.isdecimal():
            sys.set_int_max_str_digits(int(value))
        elif name in ("dev", "faulthandler"):
            import faulthandler

            faulthandler.enable()
            if name == "dev":
                internals.set_flag("dev_mode", True)
        elif extra not in ("utf8", "utf8=1"):
            raise refusal(f"This sandbox does not support -X {extra}")
        sys._xoptions[name] = value if equals else True


def _apply_warning_options(options: list[str]) -> None:
    if options:
        sys.warnoptions[:] = options
        import warnings

        warnings._processoptions(options)


def _enter_environment(executable: str) -> None:
    """For the `python` of a virtual environment, which is a script that passes on its own path."""
    sys.executable = os.path.abspath(executable)
    sys.prefix = sys.exec_prefix = os.path.dirname(os.path.dirname(sys.executable))
    site.PREFIXES = [sys.prefix]


def _sees_system_packages() -> bool:
    try:
        with open(f"{sys.prefix}/pyvenv.cfg", "rb") as file:
            return b"include-system-site-packages=true" in file.read().lower().replace(b" ", b"")
    except OSError:
        return False


def _site_folders(switches: str) -> list[str]:
    home = None if "s" in switches else os.environ.get("HOME")
    prefixes = [home and f"{home}/.local", "/usr/local"]
    if sys.prefix != sys.base_prefix:
        prefixes = [sys.prefix, *(prefixes if _sees_system_packages() else [])]
    if "S" in switches:
        return []
    return [folder for prefix in prefixes if prefix and os.access(folder := f"{prefix}/{_SITE_PACKAGES}", os.F_OK)]


def _extend_path(command: CommandLine, switches: str, python_path: str, is_plain: bool) -> None:
    """`is_plain` says that no option would change what importing a package does."""
    if python_path:
        sys.path[:0] = [os.path.abspath(entry) for entry in python_path.split(":")]
    folders = _site_folders(switches)
    state = Packages.off if "S" in switches else internals.words[Address.packages // 4]
    if state == Packages.mayRestart and is_plain:
        from .early_imports import restart_for_command

        restart_for_command(command, "P" not in switches, folders)
    for folder in folders:
        site.addsitedir(folder)
    if state != Packages.off:
        from . import packages

        packages.install()


def _choose_program(command: CommandLine) -> None:
    first = command.argv[0]
    sys.argv = command.argv
    # CPython works out sys.path[0] from the first of these.
    internals.configure("argv", 1, internals.keep(internals.wide_string(first).to_bytes(4, "little")))
    if command.target is not None:
        is_text = first == "-c"
        target = internals.wide_string(command.target + "\n" * is_text)
        internals.configure("run_command" if is_text else "run_module", target)
    elif first not in ("", "-"):
        path = os.path.join(os.getcwd(), first)
        internals.configure("run_filename", internals.wide_string(path))
        if path.endswith(".py") and not os.path.isdir(path):
            # Saves a search of the file for a zip archive's index.
            sys.path_importer_cache[path] = None


def _renew_main() -> None:
    """The image's is frozen, so the collector would never finalize what a program leaves in it."""
    main = type(sys)("__main__")
    vars(main).update(vars(sys.modules["__main__"]))
    sys.modules["__main__"] = main


def _start(arguments: list[str]) -> None:
    if arguments[:1] == ["--venv"] and len(arguments) > 1:
        _enter_environment(arguments[1])
        arguments = arguments[2:]
        sys.orig_argv = [sys.executable, *arguments]
    command = CommandLine(arguments)
    switches = command.switches + "EPs" * ("I" in command.switches)
    if "V" in switches:
        raise Ends(f"Python {sys.version if switches.count('V') > 1 else sys.version.split()[0]}\n", 0)
    settings = {} if "E" in switches else dict(os.environ)
    for name, letter in _SWITCH_VARIABLES.items():
        if settings.get(name, "") not in ("", "0"):
            switches += letter * (2 if settings[name] == "2" else 1)
    if digits := settings.get("PYTHONINTMAXSTRDIGITS"):
        command.extras.insert(0, f"int_max_str_digits={digits}")
    filters = [option for option in settings.get("PYTHONWARNINGS", "").split(",") if option] + command.warnings
    if settings.get("PYTHONDEVMODE") or "dev" in command.extras:
        command.extras.append("dev")
        filters.insert(0, "default")
    if "b" in switches:
        filters.append("error::BytesWarning" if switches.count("b") > 1 else "default::BytesWarning")

    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        open_stream(fd, name, settings.get("PYTHONIOENCODING", ""))
    _apply_switches(switches)
    _apply_extras(command.extras)
    _renew_main()
    _choose_program(command)
    if os.isatty(0) and (command.argv[0] in ("", "-") or "i" in switches):
        # The terminal edits lines. Python's own editor needs a terminfo database.
        os.environ["PYTHON_BASIC_REPL"] = "1"
    is_plain = not (filters or command.extras or "O" in switches)
    _extend_path(command, switches, settings.get("PYTHONPATH", ""), is_plain)
    _apply_warning_options(filters)
    if "TZ" in os.environ:
        tzset()


def _start_cell(max_steps: int, name: str, arguments: str, count: str, *rest: str) -> None:
    is_first = "_sandglass.cells" not in sys.modules
    from .cells import run_cell

    if is_first:
        sys.path.insert(0, "")
    if is_first and count == "0" and internals.words[Address.packages // 4] == Packages.mayRestart:
        from .early_imports import restart_for_cell

        restart_for_cell("\0".join(rest))
    # What an earlier cell read ahead is not this one's input.
    if sys.stdin is sys.__stdin__:
        open_stream(0, "stdin", os.environ.get("PYTHONIOENCODING", ""))
    run_cell("\0".join(rest[int(count) :]), name, list(rest[: int(count)]), arguments, max_steps)


def start(launch: bytes) -> None:
    """Takes the number of arguments, the steps to trace, the arguments and the environment, with NULs between them.

    For a cell it takes "cell", the steps, its name, a call's arguments, how many variables it has, those, and its source.
    To make an image of packages it takes "image", no steps, the modules, the attributes, and the environment.
    "step" goes on with a worker that has left the engine: see workers.py.
    """
    count, max_steps, *fields = launch.decode(errors="surrogateescape").split("\0")
    if count == "image":
        from .package_images import make

        return make(fields[0].split(), fields[1].split(), fields[2:])
    if count == "step":
        return sys.modules["_sandglass.workers"].take_step()
    if count == "cell":
        return _start_cell(int(max_steps), *fields)
    sys.orig_argv = fields[: int(count)]
    for variable in fields[int(count) :]:
        name, _, value = variable.partition("=")
        os.environ[name] = value
    if image := sys.modules.get("_sandglass.package_images"):
        image.renew()
    try:
        _start(sys.orig_argv[1:])
    except Ends as end:
        os.write(2 if end.exit_code else 1, end.text.encode())
        os._exit(end.exit_code)
    if internals.words[Address.runsInSteps // 4]:
        from .workers import start_in_steps

        start_in_steps(sys.orig_argv[sys.orig_argv.index("-c") + 1])
    if max_steps != "0":
        from .page.tracing import start as start_tracing

        start_tracing(int(max_steps))
