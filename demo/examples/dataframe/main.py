# pyright: reportMissingImports=false
"""Tables and charts appear in the console, in order."""

import matplotlib.pyplot as plt
import pandas as pd
from sandglass import display

# Made-up figures: how long sand takes to run out.
trials = pd.read_csv("trials.csv")
seconds = trials.pivot_table(
    index="sand", columns="neck_mm", values="seconds"
)

print(f"{len(trials)} trials. The mean of each kind:")
display(seconds.round(1))

chart = seconds.T.plot(
    marker="o",
    color=["#e39b34", "#a8500a", "#1f5cb8"],
    figsize=(5.4, 2.7),
    xlabel="Width of the neck (mm)",
    ylabel="Seconds",
)
chart.spines[["top", "right"]].set_visible(False)
plt.tight_layout()
plt.show()

print("The quickest sand is", seconds.mean(axis=1).idxmin())
