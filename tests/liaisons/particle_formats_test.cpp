#include <fmt/core.h>

#include <filesystem>

#include "base/file.hpp"
#include "base/numbers.hpp"
#include "formats/text/plain_rows.hpp"
#include "tests/fuzz/reader_targets.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::StartsWith;

/// Each of the samples is the same two steps of a water molecule.
class ParticleFormats : public Workspace {
protected:
    static std::string sample(const std::string& name) {
        return read_file(source_path("tests/samples/particles/" + name));
    }
    Outcome ask(const std::string& bytes, const std::string& question) const {
        write("data", bytes);
        return run("PARTICLES new: p file= 'data';" + question);
    }

    const std::vector<std::string> text_samples{"water.xyz", "water.extxyz", "water.dump", "water.pdb",
                                                "water.cif", "water.gro",    "water.csv"};
    const std::string last_step = "p step= -1; print(p.steps, round(p.points, 3), [p values: 'element']);";
    const std::string right_answer = "2 ((2, 1, 1), (2.96, 1, 1), (1.76, 1.93, 1)) (O, H, H)\n";
};

TEST_F(ParticleFormats, EachIsDetectedFromItsContentAndGivesTheSameAtoms) {
    for (const std::string& name : text_samples) {
        const Outcome outcome = ask(sample(name), last_step);
        EXPECT_EQ(outcome.printed + outcome.messages, right_answer) << name;
    }
}

TEST_F(ParticleFormats, TrajectoriesTakeTheirNamesFromAnyTopology) {
    const std::string folder = source_path("tests/samples/particles/water.");
    for (const char* trajectory : {"dcd", "xtc"}) {
        for (const char* topology : {"pdb", "gro", "psf", "xyz"}) {
            EXPECT_EQ(printed("PARTICLES new: p file= ('" + folder + topology + "', '" + folder + trajectory +
                              "');" + last_step) +
                          "\n",
                      right_answer)
                << trajectory << topology;
        }
    }
    write("one.xyz", "1\n\nC 0 0 0\n");
    EXPECT_THAT(run("PARTICLES new: p file= '" + folder + "dcd' topology= 'one.xyz';").messages,
                HasSubstr("the topology `one.xyz` has 1 atom, but"));
}

TEST_F(ParticleFormats, UntidyCopiesReadLikeTheCleanOne) {
    for (const std::string& name : text_samples) {
        std::string windows = "\uFEFF";
        std::string utf16 = "\xFF\xFE";
        std::string airy;
        for (const char byte : sample(name)) {
            windows += byte == '\n' ? std::string("\r\n") : std::string(1, byte);
            utf16 += {byte, '\0'};
            airy += byte == '\n' ? std::string("  \n\n") : std::string(1, byte);
        }
        for (const std::string& text :
             {windows, utf16, airy, sample(name).substr(0, sample(name).size() - 1)}) {
            const Outcome outcome = ask(text, last_step);
            EXPECT_EQ(outcome.printed + outcome.messages, right_answer) << name << "\n" << text;
        }
    }
}

TEST_F(ParticleFormats, NoCutGivesAStepThatIsNotWhole) {
    for (const std::string name :
         {"water.xyz", "water.extxyz", "water.pdb", "water.cif", "water.gro", "water.dcd", "water.xtc"}) {
        const std::string whole = sample(name);
        int warned = 0;
        // In mmCIF, only the end of a row tells its model.
        const std::size_t first = name == "water.cif" ? whole.find(" 2\n") + 3 : whole.size() * 3 / 4;
        for (std::size_t length = first; length < whole.size(); ++length) {
            const Outcome outcome =
                ask(whole.substr(0, length), "p step= -1; print(p.steps, round([p point: 3], 3));");
            if (outcome.printed == "2 (1.76, 1.93, 1)\n") continue;
            EXPECT_EQ(outcome.printed, "1 (0.76, 1.93, 1)\n") << name << length << outcome.messages;
            warned += outcome.messages.find("is cut short") != std::string::npos ? 1 : 0;
        }
        EXPECT_GT(warned, 10) << name;
    }
}

TEST_F(ParticleFormats, StarsNameTheLineAndTheOverflow) {
    for (const auto& [name, number, line] : {std::tuple("water.xyz", "2.960", 9),
                                             {"water.pdb", "2.960", 9},
                                             {"water.gro", "0.296", 10},
                                             {"water.csv", "2.960", 6}}) {
        std::string text = sample(name);
        text.replace(text.find(number), 5, 5, '*');
        const Outcome outcome = ask(text, last_step);
        EXPECT_THAT(outcome.messages, StartsWith("data:" + std::to_string(line) + ":")) << name;
        EXPECT_THAT(outcome.messages, HasSubstr("overflows")) << name;
    }
}

TEST_F(ParticleFormats, TouchingColumnsAreNoExponents) {
    EXPECT_EQ(ask("ATOM      1  CA  ALA A   1    -100.250-104.000-200.125  1.00  0.00           C\n",
                  "print(p.points);")
                  .printed,
              "((-100.25, -104, -200.125),)\n");
    EXPECT_EQ(
        ask("t\n1\n    1ALA     CA    1-100.250-104.000-200.125\n 1.0 1.0 1.0\n", "print(p.points);").printed,
        "((-1002.5, -1040, -2001.25),)\n");
    EXPECT_EQ(ask("1\n\nC 1.0D+03 0.25-104 2\n", "print(p.points);").printed, "((1000, 2.5e-105, 2),)\n");
}

TEST_F(ParticleFormats, TheQuickWayThroughRowsReadsNumbersExactly) {
    const std::vector<std::string> words{"0",
                                         "-0.5",
                                         ".25",
                                         "7.",
                                         "-.125",
                                         "123456789012345",
                                         "0.1234567890123",
                                         "-98765.43210987",
                                         "1e-05",
                                         "+3",
                                         "0.12345678901234567",
                                         "0000012",
                                         "1.5D+2",
                                         "99999999.9999999",
                                         "-1"};
    std::string text;
    for (const std::string& word : words) text += " x\t" + word + " \r\n";
    formats::PlainRows rows;
    std::vector<double> numbers;
    ASSERT_TRUE(rows.split(text, 2) && rows.read_numbers(1, numbers));
    for (std::size_t i = 0; i < words.size(); ++i)
        EXPECT_EQ(numbers.at(i), parse_number(words[i])) << words[i];

    for (const std::string word : {".", "-", "-.", "1.2.3", "1-2", "1:2", "1/2", "nan", "--1"})
        EXPECT_FALSE(rows.split(word + "\n", 1) && rows.read_numbers(0, numbers)) << word;
    for (const char* ragged : {"1 2 3\n4\n", "1\n2 3 4\n", "1 2\n\n3 4\n", "1 2\n3 4", "1 2\n3 \x01 4\n"})
        EXPECT_FALSE(rows.split(ragged, 2)) << ragged;
}

TEST_F(ParticleFormats, DamageFarIntoAStepNamesItsLine) {
    std::string text = "3000\n\n";
    for (int row = 3; row < 3003; ++row) text += row == 2500 ? "C 1 2..0 3\n" : "C 1.25 2.25 3.25\n";
    EXPECT_THAT(ask(text, "").messages, StartsWith("data:2500:5: error: `2..0` is not a number"));
}

TEST(ReaderFuzzers, FindNothingInTheSamples) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("tests/samples"))) {
        if (!entry.is_regular_file()) continue;
        for (const auto& [name, target] : reader_targets())
            EXPECT_NO_THROW(target(read_file(entry.path()))) << name << entry.path();
    }
}

TEST_F(ParticleFormats, MapCoordinatesKeepTheirPrecision) {
    EXPECT_EQ(ask("id,x,y,z\n1,500000.125,5400000.001,3\n2,500001.5,5400000.004,3\n",
                  "print(round([p point: 2] - [p point: 1], 5));")
                  .printed,
              "(1.375, 0.003, 0)\n");
}

TEST_F(ParticleFormats, ColumnsKeepTheDigitsThatTheyNeed) {
    const auto step = [](int time, const char* rows) {
        return fmt::format(
            "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n"
            "ITEM: ATOMS id type x y z p tag vx vy vz\n{}",
            time, rows);
    };
    write("a.dump",
          step(0,
               "3 1 1 2 3 101325.003 20000003 1e39 0 0\n1 1 2 2 3 101325.001 20000001 2e39 0 0\n"
               "2 1 3 2 3 101325.002 20000002 4e39 0 0\n") +
              step(10,
                   "2 1 3 2 3 101325.008 20000002 4e39 0 0\n3 1 1 2 3 101325.003 20000003 1e39 0 0\n"
                   "4 1 2 2 3 101325.000 20000001 2e39 0 0\n"));
    EXPECT_EQ(printed("PARTICLES new: a file= 'a.dump';"
                      "print([a count_of: 'p > 101325.0015'], [a count_of: 'tag 20000001'],"
                      "[a value_of: ('tag', 3)] - 2e7, [a value_of: ('velocity.x', 2)] / 1e39);"
                      "a time= 4; print(round(1000 * ([a value_of: ('p', 2)] - 101325), 3));"),
              "2 1 3 4\n4.4");
}

TEST_F(ParticleFormats, ElementsInReducedUnitsGetAFirstFilm) {
    std::string atoms = "216\n\n";
    for (int i = 0; i < 216; ++i) atoms += fmt::format("Cu {} {} {}\n", i % 6, i / 6 % 6, i / 36);
    write("a.xyz", atoms);
    const Outcome outcome = shell("oscar new a.xyz");
    EXPECT_EQ(outcome.status, 0) << outcome.messages;
    EXPECT_THAT(outcome.printed, Not(HasSubstr("ball_and_stick")));
}

TEST_F(ParticleFormats, APdbCutInsideItsFirstModelIsNoWholeStep) {
    write("a.pdb", "MODEL        1\nATOM      1  N   ALA X   4       6.016   6.346   2.537  1.00  0.0");
    EXPECT_EQ(shell("oscar inspect a.pdb").status, 1);
}

TEST_F(ParticleFormats, APqrFileGivesChargesAndRadii) {
    write("a.pqr",
          "ATOM      1  N   THR     1      17.047  14.099   3.625 -0.3200 2.0000\n"
          "ATOM      2  CA  THR     1      16.967  12.784   4.338  0.3312 1.8500\n");
    EXPECT_EQ(printed("PARTICLES new: a file= 'a.pqr'; print([a values: 'charge'], [a values: 'radius']);"),
              "(-0.32, 0.3312) (2, 1.85)");
    EXPECT_THAT(printed("print([PARTICLES new! file= 'a.pqr'].fields);"), Not(HasSubstr("occupancy")));
}

TEST_F(ParticleFormats, ACellAfterTheAtomsOfAnMmcifIsNamed) {
    write("a.cif",
          "data_a\nloop_\n_atom_site.id\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n"
          "1 1 2 3\n#\n_cell.length_a 9\n");
    EXPECT_THAT(run("print([PARTICLES new! file= 'a.cif'].count);").messages,
                HasSubstr("a.cif:9: note: a cell that is stated after the atoms"));
}

TEST_F(ParticleFormats, TwoBillionAtomsAreRefusedAtOnce) {
    std::string dcd = sample("water.dcd");
    std::string xtc = sample("water.xtc");
    dcd.replace(188, 4, std::string("\0\x94\x35\x77", 4));
    xtc.replace(4, 4, std::string("\x77\x35\x94\0", 4));
    for (const std::string& bytes :
         {std::string("2000000000\n\nC 0 0 0\n"),
          std::string("t\n2000000000\n    1ALA     CA    1   0.100   0.100   0.100\n"), dcd, xtc}) {
        const std::string messages = ask(bytes, "").messages;
        EXPECT_THAT(messages, StartsWith("data:"));
        EXPECT_THAT(messages, HasSubstr("claims 2000000000 atoms"));
    }
}

TEST_F(ParticleFormats, DamageInABinaryFileNamesItsByte) {
    std::string dcd = sample("water.dcd");
    dcd[dcd.size() - 4] = 1;
    EXPECT_THAT(ask(dcd, "p step= 1; print(p.points);").messages, StartsWith("data: error: at byte"));
}

TEST_F(ParticleFormats, ATableMayListItsParticlesOneAfterAnother) {
    EXPECT_EQ(ask("Particle;Time [s];X;Y\nb;0;1,5;0\nb;1;2,5;0\na;0;5;5\na;1;6;5\n",
                  "p time= 0.5; print(p.time_unit, p.center, p.count);")
                  .printed,
              "s (3.75, 2.5, 0) 2\n");
}

}  // namespace
}  // namespace oscar::test
