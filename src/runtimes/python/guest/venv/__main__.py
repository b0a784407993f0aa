import sys

from . import main

try:
    main()
except (OSError, ValueError) as error:
    sys.exit(f"Error: {error}")
