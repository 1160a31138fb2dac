"""MDAnalysis and gemmi write PDB files, each held to its own reader."""
import sys

sys.path.append("..")
from script_answers import Answers, peptides, read_by_gemmi, waters, write_run  # noqa: E402

answers = Answers()
write_run(waters(6, 1, first_residue=9997), "waters.pdb", 2, multiframe=True)
answers.read_by_mdanalysis("waters.pdb", 1e-4, with_labels=True)
peptides().write_pdb("peptides.pdb")
read_by_gemmi(answers, "peptides.pdb")
