"""Files that a run writes appear under Artifacts."""
import csv
from collections import defaultdict
from pathlib import Path
from statistics import mean

from plot import bar_chart

# Made-up figures: how long each grade of sand took.
trials = defaultdict(list)
with open("trials.csv") as file:
    for row in csv.DictReader(file):
        trials[row["grain"]].append(float(row["seconds"]))

means = {grain: mean(s) for grain, s in trials.items()}

chart = bar_chart("Seconds to empty the glass", means)
Path("chart.svg").write_text(chart)

with open("summary.csv", "w", newline="") as file:
    table = csv.writer(file)
    table.writerow(["Grain", "Trials", "Mean", "Slowest"])
    for grain, s in trials.items():
        average = round(mean(s), 1)
        table.writerow([grain, len(s), average, max(s)])

print(f"Charted {len(means)} grades of sand.")
