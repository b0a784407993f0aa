"""Runs each of a ClassEval task's test classes. The class counts as right only if they all pass."""

from types import ModuleType

import judging

module = ModuleType("sample")
module.__file__ = "sample.py"
if __name__ == "__main__":
    job = judging.take_json("job.json")
    judging.run_test_classes(module, [name.strip() for name in job["testClasses"]])
    judging.say(job["finishedLine"])
else:
    judging.load_sample(module)
