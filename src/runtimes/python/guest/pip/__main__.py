import subprocess
import sys

environment = ["--venv", sys.executable] if sys.prefix != sys.base_prefix else []
sys.exit(subprocess.call(["/usr/bin/pip", *environment, *sys.argv[1:]]))
