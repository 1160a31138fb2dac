"""What the makers of tables and mechanisms share. Each runs in its own folder, with Debian's Python."""
import numpy as np


class Answers:
    """Writes expected.tsv. A line has a file, a script that asks about it as `it`, and the right numbers."""

    def __init__(self):
        self.file = open("expected.tsv", "w")

    def add(self, data, script, numbers):
        print(data, script, " ".join(f"{x:.12g}" for x in np.ravel(numbers)), sep="\t", file=self.file, flush=True)

    def column(self, data, name, numbers):
        self.add(data, f"print([it values: '{name}']);", numbers)

    def times(self, data, numbers):
        self.add(data, "print(it.times);", numbers)
