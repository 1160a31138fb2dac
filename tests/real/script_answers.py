"""What the makers of particle and model files share. Run each as `/usr/bin/python3 make.py` in its folder.

Each line of an `expected.tsv` is a script, a tolerance, and what the script must print.
"""
import warnings

import numpy

warnings.simplefilter("ignore")


class Answers:
    def __init__(self):
        self.file = open("expected.tsv", "w")

    def add(self, opening, question, values, tolerance=0.0):
        words = [value if isinstance(value, str) else f"{value:.8g}" for value in numpy.ravel(values).tolist()]
        print(f"{opening}; print({question});", tolerance, " ".join(words), sep="\t", file=self.file, flush=True)

    def particles(self, name, step, question, values, tolerance=0.0, settings=""):
        self.add(f"PARTICLES new: p file= '{name}' {settings} step= {step}", question, values, tolerance)

    def model(self, name, question, values, tolerance=1e-4, settings=""):
        self.add(f"MODEL new: m file= '{name}' {settings}", question, values, tolerance)

    def read_by_mdanalysis(self, name, tolerance, with_labels=False, **options):
        import MDAnalysis
        universe = MDAnalysis.Universe(name, **options)
        for step in universe.trajectory:
            self.particles(name, step.frame, "p.points", step.positions, tolerance)
            if step.dimensions is not None:
                self.particles(name, step.frame, "p.cell", step.dimensions, 2e-3)
            if step.has_velocities:
                self.particles(name, step.frame, "[p values: 'velocity']", step.velocities, tolerance)
        self.particles(name, 0, "p.steps", len(universe.trajectory))
        for field in ("name", "resname", "resid") if with_labels else ():
            self.particles(name, 0, f"[p values: '{field}']", getattr(universe.atoms, field + "s"))
        return universe


def waters(count, seed, side=19.0, first_residue=1):
    """An MDAnalysis universe of waters, each turned its own way, in a tilted box."""
    import MDAnalysis
    chance = numpy.random.default_rng(seed)
    universe = MDAnalysis.Universe.empty(3 * count, count, atom_resindex=numpy.repeat(range(count), 3),
                                         trajectory=True, velocities=True)
    universe.add_TopologyAttr("names", ["OW", "HW1", "HW2"] * count)
    universe.add_TopologyAttr("resnames", ["SOL"] * count)
    universe.add_TopologyAttr("resids", range(first_residue, first_residue + count))
    arms = chance.normal(size=(count, 3, 3))
    arms *= numpy.array([0, 0.96, 0.96])[:, None] / numpy.linalg.norm(arms, axis=2, keepdims=True)
    universe.atoms.positions = (chance.uniform(0, side, (count, 1, 3)) + arms).reshape(-1, 3)
    universe.atoms.velocities = chance.normal(0, 5, (3 * count, 3))
    universe.dimensions = [side, 1.1 * side, 1.2 * side, 81, 97, 68]
    return universe


def write_run(universe, name, steps, **options):
    import MDAnalysis
    chance = numpy.random.default_rng(steps)
    with MDAnalysis.Writer(name, len(universe.atoms), **options) as writer:
        for step in range(steps):
            universe.trajectory.ts.time = 2.5 * step
            universe.trajectory.ts.frame = step
            writer.write(universe.atoms)
            universe.atoms.positions += chance.normal(0, 0.05, universe.atoms.positions.shape)
            universe.dimensions = universe.dimensions * [1.01, 1.02, 0.99, 1, 1.01, 1]


def measures_of(points, triangles):
    """The bounds, area and volume, as a MODEL gives them."""
    a, b, c = numpy.array(points, float)[numpy.array(triangles)].transpose(1, 0, 2)
    corners = numpy.concatenate([a, b, c])
    bounds = numpy.array([corners.min(0), corners.max(0)]).T.ravel()
    return [*bounds, numpy.linalg.norm(numpy.cross(b - a, c - a), axis=1).sum() / 2, (a * numpy.cross(b, c)).sum() / 6]


def peptides():
    """A gemmi structure of two models, with alternate locations, an insertion code, charges and a tilted cell."""
    import gemmi
    chance = numpy.random.default_rng(3)
    structure = gemmi.Structure()
    structure.cell = gemmi.UnitCell(31.2, 27.9, 40.4, 83.1, 101.7, 95.3)
    structure.spacegroup_hm = "P 1"
    for number in "12":
        model = gemmi.Model(number)
        for letter, first in (("A", -1), ("B", 9998)):
            chain = gemmi.Chain(letter)
            for offset, insertion, kind in ((0, " ", "GLY"), (1, " ", "SER"), (1, "A", "LYS"), (2, " ", "ZN")):
                residue = gemmi.Residue()
                residue.name, residue.seqid = kind, gemmi.SeqId(first + offset, insertion)
                sites = [("ZN", "\0")] if kind == "ZN" else [("N", "\0"), ("CA", "A"), ("CA", "B"), ("O", "\0")]
                for name, alternative in sites:
                    atom = gemmi.Atom()
                    atom.name, atom.altloc, atom.charge = name, alternative, {"ZN": 2, "O": -1}.get(name, 0)
                    atom.element = gemmi.Element(name if kind == "ZN" else name[0])
                    atom.pos = gemmi.Position(*chance.uniform(-120, 40, 3))
                    atom.occ, atom.b_iso = chance.uniform(0.2, 1), chance.uniform(5, 140)
                    residue.add_atom(atom)
                chain.add_residue(residue)
            model.add_chain(chain)
        structure.add_model(model)
    structure.setup_entities()
    return structure


def read_by_gemmi(answers, name):
    import gemmi
    structure = gemmi.read_structure(name)
    for step, model in enumerate(structure):
        sites = list(model.all())
        answers.particles(name, step, "p.points", [site.atom.pos.tolist() for site in sites], 1e-4)
        answers.particles(name, step, "p.cell", structure.cell.parameters, 1e-4)
        for field, of in (("name", lambda site: site.atom.name), ("element", lambda site: site.atom.element.name),
                          ("resname", lambda site: site.residue.name), ("resid", lambda site: site.residue.seqid.num),
                          ("chain", lambda site: site.chain.name), ("occupancy", lambda site: site.atom.occ),
                          ("b_factor", lambda site: site.atom.b_iso), ("charge", lambda site: site.atom.charge)):
            answers.particles(name, step, f"[p values: '{field}']", [of(site) for site in sites], 1e-4)
        answers.particles(name, step, "[p count_of: 'altloc B'], [p count_of: 'same residue as insertion A']",
                          [sum(site.atom.altloc == "B" for site in sites),
                           sum(site.residue.seqid.icode == "A" for site in sites)])
