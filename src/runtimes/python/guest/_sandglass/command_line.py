"""Reads python3's arguments."""

_HELP = """\
usage: python3 [option] ... [-c cmd | -m mod | file | -] [arg] ...
-c cmd  run this text
-m mod  run this module
-b      warn when bytes are used as text (-bb: raise)
-E      ignore PYTHON* variables
-i      read more statements from stdin afterwards
-I      the same as -E -P -s
-O      leave out assert statements (-OO: and docstrings)
-P      do not put the program's folder on sys.path
-q      print no banner with -i
-s, -S  do not add the user's, or any, site-packages
-u      do not buffer stdout and stderr
-V      print the version
-W arg  a warning filter
-x      skip the file's first line
-X opt  utf8, dev, faulthandler, or int_max_str_digits=N
"""
_SWITCHES = "bBEiIOPqRsSuVx"
_LONG_OPTIONS = {"--version": "-V", "--help": "-h"}


class Ends(Exception):
    """The command line is answered, or refused, without running anything."""

    def __init__(self, text: str, exit_code: int) -> None:
        self.text = text
        self.exit_code = exit_code


def refusal(reason: str) -> Ends:
    return Ends(f"{reason}\n{_HELP.splitlines()[0]}\nTry `python3 -h' for more information.\n", 2)


class CommandLine:
    def __init__(self, arguments: list[str]) -> None:
        # A letter for each time that a switch is given.
        self.switches = ""
        self.warnings: list[str] = []
        self.extras: list[str] = []
        # The text after -c, or the name after -m.
        self.target: str | None = None
        self.argv = list(arguments)
        while self.target is None and self.argv and self.argv[0].startswith("-") and self.argv[0] != "-":
            word = self.argv.pop(0)
            if word == "--":
                break
            self._read_options(_LONG_OPTIONS.get(word, word))
        self.argv = self.argv or [""]

    def _read_options(self, word: str) -> None:
        if word.startswith("--"):
            raise refusal(f"unknown option {word}")
        for end, letter in enumerate(word[1:], 2):
            if letter in "h?":
                raise Ends(_HELP, 0)
            if letter in _SWITCHES:
                self.switches += letter
                continue
            if letter not in "cmWX":
                raise refusal(f"Unknown option: -{letter}")
            if not word[end:] and not self.argv:
                raise refusal(f"Argument expected for the -{letter} option")
            value = word[end:] or self.argv.pop(0)
            if letter in "cm":
                self.target = value
                self.argv.insert(0, f"-{letter}")
            else:
                (self.warnings if letter == "W" else self.extras).append(value)
            return
