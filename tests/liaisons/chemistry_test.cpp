#include <fmt/core.h>

#include "geometry/chemistry/bonds.hpp"
#include "geometry/chemistry/placement.hpp"
#include "geometry/particles/particle_operations.hpp"
#include "tests/support/workspace.hpp"

// Bonds in small periodic cells, and the kinds of residues that no table names.

namespace oscar::test {
namespace {

ParticleSet crystal_of(const Mat3& edges, const std::vector<Vec3>& positions) {
    ParticleSet atoms;
    atoms.set_points(positions);
    atoms.cell = PeriodicCell::of_edges(edges);
    return atoms;
}

ParticleSet skewed_crystal() {
    return crystal_of(Mat3(2.9, 0, 0, 5.1, 2.3, 0, -1.2, 3.4, 2.6),
                      {{0.1, 0.2, 0.3}, {1.9, 1.1, 0.8}, {7.7, -1.4, 2.2}});
}

// The counts are those of ASE 3.29's neighbor_list.
TEST(SmallCells, HaveAsManyBondsAsAseFinds) {
    const Mat3 fcc(0, 0.5, 0.5, 0.5, 0, 0.5, 0.5, 0.5, 0);
    EXPECT_EQ(geometry::find_bonds(crystal_of(fcc * 5.43, {Vec3(0), Vec3(1.3575)}), 2.6).size(), 4);
    EXPECT_EQ(geometry::find_bonds(crystal_of(fcc * 3.61, {Vec3(0)}), 2.9).size(), 6);
    EXPECT_EQ(
        geometry::find_bonds(crystal_of(Mat3(-1, 1, 1, 1, -1, 1, 1, 1, -1) * 1.435, {Vec3(0)}), 3).size(), 7);
    EXPECT_EQ(
        geometry::find_bonds(
            crystal_of(Mat3(3.21, 0, 0, -1.605, 2.7799, 0, 0, 0, 5.213), {Vec3(0), {0, 1.8533, 2.6065}}), 3.4)
            .size(),
        12);
    ParticleSet skewed = skewed_crystal();
    EXPECT_EQ(geometry::find_bonds(skewed, 2.55).size(), 15);
    EXPECT_EQ(geometry::find_bonds(skewed, 1.9).size(), 7);
    skewed.cell.value().wraps[2] = false;
    EXPECT_EQ(geometry::find_bonds(skewed, 2.55).size(), 8);
}

/// For each of the first three atoms, the sorted directions and lengths of its bonds as they are drawn.
std::vector<std::array<long, 4>> drawn_bonds(ParticleSet atoms, double max_length) {
    const std::size_t count = atoms.points.size();
    atoms.bonds = geometry::find_bonds(atoms, max_length);
    const ParticleSet drawn = geometry::SticksOp{0.1}.apply(atoms);
    std::vector<std::array<long, 4>> found;
    for (const Bond& bond : drawn.bonds.value()) {
        for (const int end : {0, 1}) {
            const std::uint32_t other = bond[1 - end];
            const Vec3 step =
                (drawn.position(other) - drawn.position(bond[end])) * (other < count ? 100.0 : 200.0);
            if (bond[end] < 3)
                found.push_back({bond[end], std::lround(step.x), std::lround(step.y), std::lround(step.z)});
        }
    }
    std::ranges::sort(found);
    return found;
}

TEST(SmallCells, AreDrawnWithTheBondsOfASupercellAndAreNoMolecules) {
    ParticleSet small = skewed_crystal();
    const Mat3 edges = small.cell.value().edges;
    constexpr int copies = 9;
    std::vector<Vec3> positions;
    for (int cell = 0; cell < copies * copies * copies; ++cell) {
        const glm::ivec3 shift(cell % copies, cell / copies % copies, cell / (copies * copies));
        for (std::size_t atom = 0; atom < 3; ++atom)
            positions.push_back(small.position(atom) + edges * Vec3(shift));
    }
    for (const double length : {1.9, 2.55, 3.0})
        EXPECT_EQ(drawn_bonds(small, length),
                  drawn_bonds(crystal_of(edges * double{copies}, positions), length));

    ParticleSet chain = crystal_of(Mat3(3, 0, 0, 0, 9, 0, 0, 0, 9), {{0.5, 4, 4}, {2.1, 4, 4}});
    chain.bonds = geometry::find_bonds(chain, 1.7);
    EXPECT_EQ(geometry::with_whole_molecules(chain).points.to_vector(), chain.points.to_vector());
}

TEST(SmallCells, ThoseOfAFlatRunHaveNoBondsOutOfItsPlane) {
    ParticleSet layer = crystal_of(Mat3(9, 0, 0, 0, 9, 0, 0, 0, 0.2), {{1, 1, 0}, {2, 1, 0}});
    layer.cell.value().corner.z = -0.1;
    EXPECT_EQ(drawn_bonds(layer, 1.3).size(), 2);
}

class Residues : public Workspace {
protected:
    /// Adds a residue whose atoms zigzag along x from `start`, 1.5 A apart.
    void add(const std::string& residue, const std::vector<std::string>& names, const Vec3& start) {
        ++number_;
        for (std::size_t i = 0; i < names.size(); ++i)
            text_ += fmt::format("HETATM{:5} {:<4} {:<4}A{:4}    {:8.3f}{:8.3f}{:8.3f}\n", ++serial_,
                                 names[i], residue, number_, start.x + 1.25 * static_cast<double>(i),
                                 start.y + 0.8 * static_cast<double>(i % 2), start.z);
    }
    static std::vector<std::string> chain_of(const std::string& head, int carbons) {
        std::vector<std::string> names{head};
        for (int i = 1; i <= carbons; ++i) names.push_back(fmt::format("C{}", i));
        return names;
    }
    /// The atoms that are protein, lipid and ligand.
    std::string counts() const {
        write("a.pdb", text_);
        return printed(
            "PARTICLES new: all file= 'a.pdb'; print(map(('protein', 'lipid', 'ligand'), |kind| [all "
            "count_of: kind]));");
    }

private:
    std::string text_;
    int serial_ = 0;
    int number_ = 0;
};

TEST_F(Residues, ThoseThatPeptideBondsJoinToAChainAreProtein) {
    add("ALA", {"N", "CA", "C"}, {0, 0, 0});
    add("XAA", {"N", "CA", "C"}, {3.8, 0.4, 0});
    add("SAM", {"N", "CA", "C"}, {0, 0, 3});
    add("XNH", {"NT"}, {7.6, 0.8, 0});
    add("XAC", {"O1", "C2"}, {-2.5, 0, 0});
    EXPECT_EQ(counts(), "(9, 0, 3)");
}

TEST_F(Residues, LipidsAreToldByTheirTailsAndALoneFattyAcidIsALigand) {
    add("FAT", chain_of("O1", 15), {0, 0, -9});
    EXPECT_EQ(counts(), "(0, 0, 16)");
    for (int i = 0; i < 10; ++i) add(fmt::format("L{}", i), chain_of("P", 12), {0, 5 * i, 0});
    EXPECT_EQ(counts(), "(0, 130, 16)");
    for (int i = 0; i < 10; ++i) add("EOH", chain_of("O", 2), {0, 5 * i, 9});
    for (int i = 0; i < 10; ++i) add("OL", chain_of("C0", 15), {0, 5 * i, 18});
    add("PC", {"N31", "P31"}, {0, 0, 27});
    EXPECT_EQ(counts(), "(0, 292, 46)");
}

TEST_F(Residues, AFirstFilmShowsAMembraneWithoutItsWater) {
    for (int i = 0; i < 50; ++i) add("POPC", chain_of("P", 12), {0, 5 * (i % 7), 5 * (i / 7)});
    for (int i = 0; i < 50; ++i) add("HOH", {"O"}, {-4, 5 * (i % 7), 5 * (i / 7)});
    EXPECT_EQ(counts(), "(0, 650, 0)");
    EXPECT_EQ(printed(shell("oscar new a.pdb").printed + "print(atoms.count);"), "650");
    for (int i = 0; i < 21; ++i) add("ALA", {"N", "CA", "C"}, {3.8 * i, -6, 0});
    EXPECT_EQ(counts(), "(63, 650, 0)");
    EXPECT_EQ(
        printed(shell("oscar new a.pdb").printed + "print(atoms.count, lipids.count, phosphates.count);"),
        "63 650 50");
}

TEST_F(Residues, ParticlesOfOthersKeepTheirSelectionUnlessTheyHaveTheirOwn) {
    add("ALA", {"N", "CA", "C"}, {0, 0, 0});
    add("HOH", {"O"}, {0, 9, 0});
    EXPECT_EQ(counts(), "(3, 0, 0)");
    EXPECT_EQ(printed("PARTICLES new: a file= 'a.pdb' select= 'protein'; PARTICLES new: b of= a; PARTICLES "
                      "new: c of= b; "
                      "print(c.count, [b new! select= 'water'].count, [b new! select= nil].count); b select= "
                      "'name CA'; print(c.count);"),
              "3 1 4\n1");
}

}  // namespace
}  // namespace oscar::test
