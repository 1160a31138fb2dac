"""One frame as pandas writes it in several ways, held to the frame's own values."""
import csv
import sys

import numpy as np
import pandas as pd

sys.path.append("..")
from table_answers import Answers  # noqa: E402

random = np.random.default_rng(1)
nanoseconds = np.cumsum(random.integers(10**8, 10**10, 8))
frame = pd.DataFrame({
    "note": ["start", 'the "big", one', "two\nlines", "", "#7", "a;b\tc", '"\n\n"', "end"],
    "time": pd.Timestamp("2026-02-28 23:59:40") + pd.to_timedelta(nanoseconds),
    "load [kN]": random.normal(size=8) * 10.0 ** random.integers(-9, 9, 8),
    "gappy": np.where([1, 0, 0, 1, 0, 0, 0, 1], np.nan, random.normal(size=8)),
    "open": random.random(8) > 0.5,
})
frame.to_csv("plain.csv", index=False)
frame.to_csv("indexed.csv", na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)
frame.to_csv("german.csv", index=False, sep=";", decimal=",", na_rep="#NV")
frame.to_csv("tabs.tsv", index=False, sep="\t", na_rep="#N/A")

answers = Answers()
for data in "plain.csv", "indexed.csv", "german.csv", "tabs.tsv":
    answers.times(data, (nanoseconds - nanoseconds[0]) / 1e9)
    for name in "load [kN]", "gappy", "open":
        answers.column(data, name, frame[name].astype(float))
    answers.add(data, "for note in [it values: 'note'] { print(count(note)); }", frame["note"].str.len())

bare = pd.DataFrame(random.normal(size=(4, 3)))
bare.to_csv("bare.csv")
answers.times("bare.csv", bare.index)
answers.add("bare.csv", "print([it values: 3]);", bare[2])
