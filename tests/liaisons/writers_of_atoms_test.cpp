#include <fmt/core.h>

#include "formats/particles/dialects.hpp"
#include "geometry/chemistry/bonds.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

// What some writers of particles do, beyond the files in tests/real.

namespace oscar::test {
namespace {

using testing::ElementsAre;

class PdbHabits : public Workspace {
protected:
    static std::string atom(const std::string& serial, const std::string& residue, double x,
                            const std::string& name = "C", double y = 0) {
        return fmt::format("HETATM{:>5}  {:<3} LIG  {:>4}    {:8.3f}{:8.3f}   0.000\n", serial, name, residue,
                           x, y);
    }
    static ParticleSet read(const std::string& text) {
        return formats::pdb.read({.path = "a.pdb"}, text, std::nullopt);
    }
    static ParticleSet numbered(const std::vector<std::string>& serials, const std::string& records = "") {
        std::string text;
        for (std::size_t i = 0; i < serials.size(); ++i)
            text += atom(serials[i], "1", 4.0 * static_cast<double>(i));
        return read(text + records);
    }
};

TEST_F(PdbHabits, SerialsGoOnPastTheirColumns) {
    for (const std::vector<std::string>& serials :
         std::vector<std::vector<std::string>>{{"99999", "A0000", "A0001"},
                                               {"99999", "186a0", "186a1"},
                                               {"99999", "0", "1"},
                                               {"99999", "*****", "*****"},
                                               {"99999", "100000", "100001"}})
        EXPECT_THAT(numbered(serials).ids, ElementsAre(99'999, 100'000, 100'001)) << serials[1];
    EXPECT_THAT(numbered({"186FF", "18700"}).ids, ElementsAre(100'095, 100'096));
    EXPECT_THAT(numbered({"A000F", "A0010", "A0011"}).ids, ElementsAre(100'015, 100'016, 100'017));
    EXPECT_THAT(numbered({"A000Z", "A0010", "a0000"}).ids, ElementsAre(100'035, 100'036, 43'770'016));
}

TEST_F(PdbHabits, ResidueNumbersGoOnPastTheirColumns) {
    for (const auto& [second, third] :
         {std::pair("A000", "A001"), {"2710", "2711"}, {"0", "1"}, {"****", "****"}}) {
        std::string text;
        for (const char* number : {"9999", second, third})
            text += atom("1", number, 0, "O") + atom("1", number, 1, "H");
        EXPECT_THAT(read(text).find_field("resid")->numbers(),
                    ElementsAre(9999, 9999, 1e4, 1e4, 10001, 10001))
            << second;
    }
    EXPECT_THAT(read(atom("1", "1234", 0).replace(26, 1, "5")).find_field("resid")->numbers(),
                ElementsAre(12345));
}

TEST_F(PdbHabits, BondsFindTheirAtomsHoweverTheyAreNumbered) {
    const std::vector<Bond> wanted{{1, 2}, {2, 3}};
    EXPECT_EQ(numbered({"1", "99999", "0", "1"}, "CONECT99999100000\nCONECT10000099999100001\n")
                  .bonds.value()
                  .to_vector(),
              wanted);
    EXPECT_EQ(numbered({"1", "99999", "0", "1"}, "CONECT    099999    1\n").bonds.value().to_vector(),
              wanted);
    EXPECT_EQ(
        numbered({"18700", "186fe", "186ff", "18700"}, "CONECT186FF186FE18700\n").bonds.value().to_vector(),
        wanted);
    EXPECT_EQ(numbered({"9", "10", "11", "123"}, "CONECT 11 10 123\n").bonds.value().to_vector(), wanted);
    EXPECT_THAT(numbered({"1", "2"}, "CONECT    1    2    7    0\n").left_out,
                HasSubstr("serials of 1 bond"));
    write("a.pdb", atom("1", "1", 0, "Q") + atom("2", "1", 4, "Q") + "END\nCONECT    1    2\n");
    EXPECT_EQ(shoot("ACTOR new! modeler= [PARTICLES new! file= 'a.pdb' style= 'sticks']; SCENE new! start!;")
                  .messages,
              "");
}

TEST_F(PdbHabits, AtomsListedLaterJoinTheNearestResidueOfTheirName) {
    // Two chains with no names, and then their hydrogens.
    const std::string text = atom("1", "1", 0) + atom("2", "2", 5) + atom("3", "1", 10) + atom("4", "2", 15) +
                             atom("5", "1", 0, "HG", 1) + atom("6", "2", 5, "HG", 1) +
                             atom("7", "1", 10, "HG", 1) + atom("8", "2", 15, "HG", 1);
    EXPECT_EQ(geometry::find_bonds(read(text), 0), (std::vector<Bond>{{0, 4}, {1, 5}, {2, 6}, {3, 7}}));
    write("a.pdb", text);
    EXPECT_EQ(printed("print([PARTICLES new! file= 'a.pdb' select= 'same residue as id 7'].ids);"), "(3, 7)");
}

TEST_F(PdbHabits, ABoxGoesRoundAtomsThatAreCentredOnTheOrigin) {
    write("a.pdb", "CRYST1   20.000   20.000    4.000  90.00  90.00  90.00 P 1\n" +
                       atom("1", "1", -9, "C", -8) + atom("2", "2", 9, "C", 9));
    EXPECT_EQ(printed("print([PARTICLES new! file= 'a.pdb'].cell_origin);"), "(-10, -10, -2)");
}

using ParticleHabits = Workspace;

TEST_F(ParticleHabits, EachBlockOfAnMmcifFileIsAStep) {
    const std::string block = "data_a\nloop_\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n";
    write("a.cif", block + "1 2 3\n4 5 6\n#\n_note.text\n;\ndata_not\n;\n" + block + "7 8 9\n");
    EXPECT_EQ(printed("PARTICLES new: p file= 'a.cif' step= -1; print(p.steps, p.points);"),
              "2 ((7, 8, 9),)");
}

TEST_F(ParticleHabits, AStrayCharacterLosesNoAtom) {
    const std::string row = "      1  C   LIG A   1       1.000   0.000   0.000\n";
    write("a.pdb", "ATOM" + row + "ATOM\u00a0" + row.substr(1));
    write("a.cif",
          "data_a\nloop_\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n"
          "_atom_site.pdbx_PDB_model_num\n1 2 3 1\n4 5 6 1\x1b\n");
    EXPECT_THAT(run("PARTICLES new! file= 'a.pdb';").messages, testing::ContainsRegex("a.pdb:2.*damaged"));
    EXPECT_THAT(run("PARTICLES new! file= 'a.cif';").messages, testing::ContainsRegex("a.cif:8.*damaged"));
}

TEST_F(ParticleHabits, WhatIsLeftOutIsReportedOnce) {
    std::string tilted = dump_step(0, {"1 1 2 3"}, "id xu y z");
    tilted.replace(tilted.find("pp"), tilted.find("ITEM: ATOMS") - tilted.find("pp"),
                   "xy xz yz pp pp pp\n0 12 2\n0 10 0\n0 10 0\n");
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {tilted, "Without `iy`, atoms that have crossed a wall in y are misplaced along x"},
             {"2\n\nC 0 0 0\nC 1 1 1 0.5\n", "what rows have after column 4, as in line 4, is left out"},
             {"REMARK 350   BIOMT1   2  0.5\nATOM      1  C   LIG A   1       1.000   0.000   0.000\n",
              "assembly"},
             {"data_a\nloop_\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n1 2 3\n"
              "loop_\n_pdbx_struct_oper_list.id\n1\n2\n",
              "assembly"}}) {
        write("data", text);
        const Outcome outcome = run("PARTICLES new: p file= 'data'; print(p.count > 0);");
        EXPECT_EQ(outcome.printed, "true\n");
        EXPECT_THAT(outcome.messages, HasSubstr(message));
        EXPECT_EQ(std::ranges::count(outcome.messages, '\n'), 1) << outcome.messages;
    }
}

TEST_F(ParticleHabits, ColumnsCountedFromZeroMakeTheRightVector) {
    write("a.csv", "id,x,y,u[0],u[1],u[2],pz\nfirst,1,2,3,4,5,6\n");
    EXPECT_EQ(printed("PARTICLES new: p file= 'a.csv'; print(p.points, [p values: 'u']);"),
              "((1, 2, 0),) ((3, 4, 5),)");
}

}  // namespace
}  // namespace oscar::test
