"""gemmi writes an mmCIF file, which is held to its reader."""
import sys

sys.path.append("..")
from script_answers import Answers, peptides, read_by_gemmi  # noqa: E402

peptides().make_mmcif_document().write_file("peptides.cif")
read_by_gemmi(Answers(), "peptides.cif")
