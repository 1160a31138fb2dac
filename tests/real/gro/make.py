"""MDAnalysis writes GRO files, at the usual precision and a wider one, held to its reader."""
import sys

from MDAnalysis.coordinates.GRO import GROWriter

sys.path.append("..")
from script_answers import Answers, waters  # noqa: E402

answers = Answers()
waters(7, 2, first_residue=99997).atoms.write("waters.gro")
answers.read_by_mdanalysis("waters.gro", 1e-4, with_labels=True)
GROWriter.fmt["xyz_v"] = GROWriter.fmt["xyz_v"].replace("8.3f", "10.5f").replace("8.4f", "10.6f")
waters(4, 3).atoms.write("wide.gro")
answers.read_by_mdanalysis("wide.gro", 1e-5, with_labels=True)
