"""Runs BigCodeBench's tests in the module that its own harness makes, whose name they patch things by."""

import os
import sys
from types import ModuleType

import judging

# With no screen, `show()` leaves the figures open for the tests to look at.
os.environ["MPLBACKEND"] = "Agg"
if "matplotlib" in sys.modules:
    sys.modules["matplotlib"].use("Agg")
module = ModuleType("__test__")
module.__dict__.update(__file__="__test__.py", sys=sys, os=os, environ=os.environ)
if __name__ == "__main__":
    job = judging.take_json("job.json")
    judging.run_test_classes(module, ["TestCases"])
    judging.say(job["finishedLine"])
else:
    judging.load_sample(module)
