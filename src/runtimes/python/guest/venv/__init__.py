"""Virtual environments. Their `python` and `pip` are one-line scripts that tell the sandbox's own where they are."""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"

_ACTIVATE = """\
# Use this with `source`. `deactivate` undoes it.
if [ -n "${{VIRTUAL_ENV:-}}" ] && command -v deactivate >/dev/null; then deactivate; fi

deactivate () {{
    PATH=$_OLD_VIRTUAL_PATH
    PS1=$_OLD_VIRTUAL_PS1
    unset _OLD_VIRTUAL_PATH _OLD_VIRTUAL_PS1 VIRTUAL_ENV VIRTUAL_ENV_PROMPT
    unset -f deactivate
}}

_OLD_VIRTUAL_PATH=$PATH
_OLD_VIRTUAL_PS1=${{PS1:-}}
export VIRTUAL_ENV={folder} VIRTUAL_ENV_PROMPT={prompt}
export PATH="$VIRTUAL_ENV/bin:$PATH"
if [ -z "${{VIRTUAL_ENV_DISABLE_PROMPT:-}}" ]; then PS1="($VIRTUAL_ENV_PROMPT) ${{PS1:-}}"; fi
"""


class EnvBuilder:
    """Nothing is copied or linked here and pip has one version, so the options for those make no difference."""

    def __init__(
        self,
        system_site_packages: bool = False,
        clear: bool = False,
        symlinks: bool = False,
        upgrade: bool = False,
        with_pip: bool = False,
        prompt: str | None = None,
        upgrade_deps: bool = False,
        *,
        scm_ignore_files: frozenset[str] = frozenset(),
    ) -> None:
        self.system_site_packages = system_site_packages
        self.clear = clear
        self.with_pip = with_pip
        self.prompt = Path.cwd().name if prompt == "." else prompt
        self.scm_ignore_files = scm_ignore_files

    def create(self, env_dir: "os.PathLike[str] | str") -> None:
        folder = Path(os.path.abspath(env_dir))
        if os.pathsep in str(folder):
            raise ValueError(f"Refusing to create a venv in {folder} because it contains the PATH separator :.")
        if self.clear and folder.is_dir():
            for entry in folder.iterdir():
                (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.remove)(entry)
        scripts, site = folder / "bin", folder / f"lib/python{_VERSION}/site-packages"
        for each in (scripts, site, folder / "include"):
            each.mkdir(parents=True, exist_ok=True)

        settings = {
            "home": "/usr/bin",
            "include-system-site-packages": str(bool(self.system_site_packages)).lower(),
            "version": sys.version.split()[0],
        }
        (folder / "pyvenv.cfg").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
        if "git" in self.scm_ignore_files:
            (folder / ".gitignore").write_text("*\n")
        prompt = self.prompt or folder.name
        (scripts / "activate").write_text(_ACTIVATE.format(folder=shlex.quote(str(folder)), prompt=shlex.quote(prompt)))
        for program in ("python", "pip") if self.with_pip else ("python",):
            for ending in ("", "3", _VERSION):
                script = scripts / f"{program}{ending}"
                script.write_text(f"#!/usr/bin/{program}3 --venv\n")
                script.chmod(0o755)
        python = str(scripts / "python")
        places = {"env_dir": str(folder), "bin_path": str(scripts), "lib_path": str(site), "env_exe": python}
        self.post_setup(SimpleNamespace(**places, env_name=folder.name, prompt=prompt, env_exec_cmd=python))

    def post_setup(self, context: SimpleNamespace) -> None:
        """For a subclass, to install what it needs."""


def create(env_dir: "os.PathLike[str] | str", *options: bool, **named: object) -> None:
    """Takes the options of `EnvBuilder`."""
    EnvBuilder(*options, **named).create(env_dir)  # pyright: ignore[reportArgumentType]


def main(args: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="venv", description="Creates virtual Python environments.")
    parser.add_argument("folders", metavar="ENV_DIR", nargs="+")
    parser.add_argument("--prompt")
    for switch in ("system-site-packages", "clear", "without-pip", "without-scm-ignore-files"):
        parser.add_argument(f"--{switch}", action="store_true")
    for switch in ("symlinks", "copies", "upgrade", "upgrade-deps"):
        parser.add_argument(f"--{switch}", action="store_true", help="makes no difference here")
    given = parser.parse_args(args)
    builder = EnvBuilder(
        given.system_site_packages,
        given.clear,
        with_pip=not given.without_pip,
        prompt=given.prompt,
        scm_ignore_files=frozenset([] if given.without_scm_ignore_files else ["git"]),
    )
    for folder in given.folders:
        builder.create(folder)
