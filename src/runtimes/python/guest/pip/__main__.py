import subprocess
import sys

sys.exit(subprocess.call(["/usr/bin/pip", *sys.argv[1:]]))
