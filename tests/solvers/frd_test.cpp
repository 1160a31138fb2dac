#include "tests/solvers/solver_files.hpp"

namespace oscar::test {
namespace {

using RealFrd = SolverFiles;

TEST_F(RealFrd, ValuesAreThoseOfTheSolversTables) {
    expect_answers(real("frd/bar.frd"), "frd/bar.txt", 0);
    const std::vector<double> table = numbers_in(read_file(real("frd/nodes.txt")));
    std::string script = "FIELD new: f file= '" + real("frd/bar.frd") + "';";
    for (std::size_t i = 0; i < table.size(); i += 4)
        script += fmt::format("print({0}, [f value_of: ('DISP', {0})]);", table[i]);
    ASSERT_EQ(table.size(), 80);
    EXPECT_THAT(numbers_in(run(script).printed), testing::Pointwise(testing::DoubleNear(1e-7), table));
}

TEST_F(RealFrd, ANodeSetKeepsTheMeshAndARemovalDoesNot) {
    const Outcome outcome = run("FIELD new: f file= '" + real("frd/bar.frd") +
                                "'; print(map(range(3), |i| [f step= i].cell_count));");
    EXPECT_EQ(outcome.printed, "(2, 2, 1)\n");
    EXPECT_THAT(outcome.messages, HasSubstr("count as removed"));
}

TEST_F(RealFrd, TheDeckTellsANodeSetOfWholeElementsFromARemoval) {
    for (const auto& [name, card, cells] :
         {std::tuple<std::string, std::string, std::string>("set", "*NODE FILE, NSET=ARM", "2\n"),
          {"gone", "*Model Change, TYPE=ELEMENT, REMOVE", "1\n"}}) {
        copy_real("frd/bar.frd", name + ".frd");
        write(name + ".inp", "*STEP\n*STATIC\n" + card + "\n*END STEP\n");
        EXPECT_EQ(ask(name + ".frd", "f.cell_count").printed, cells);
    }
}

TEST_F(RealFrd, AHarmonicResponseIsNamed) {
    copy_real("frd/bar.frd", "a.frd");
    std::string text = read_file("a.frd");
    write("a.frd", text.replace(text.rfind("-4  STRESS"), 10, "-4  DISPI "));
    const Outcome outcome = shell("oscar inspect a.frd --json");
    EXPECT_THAT(outcome.messages, HasSubstr("real parts"));
    EXPECT_THAT(outcome.printed, HasSubstr("\"Hz\""));
}

TEST_F(RealFrd, ResultsForOtherNodesAndAMissingEndLineAreReported) {
    const std::string whole = read_file(real("frd/bar.frd"));
    write("a.frd", whole.substr(0, whole.rfind('\n', whole.find("100CL  102")) + 1));
    change("a.frd", "1    4    3    1\n",
           "1    4    3    1\n -1         5 9.00000E+09 0.00000E+00 0.00000E+00 0.00000E+00 0.00000E+00 "
           "0.00000E+00\n");
    const Outcome outcome = ask("a.frd", "f.steps, round([f peak: 'STRESS.xx'])");
    EXPECT_EQ(outcome.printed, "1 969\n");
    EXPECT_THAT(outcome.messages,
                testing::AllOf(HasSubstr("no closing 9999"), HasSubstr("not in the file's mesh")));
}

TEST_F(RealFrd, ComponentsGoByTheirNames) {
    copy_real("frd/bar.frd", "a.frd");
    change("a.frd", "SYZ", "SXZ");
    change("a.frd", "SZX", "SYZ");
    EXPECT_EQ(run("FIELD new: f file= 'a.frd'; print(round([f maximum: 'STRESS.xz']));").printed, "242\n");
}

TEST_F(RealFrd, LaterResultsAreOnALaterMesh) {
    std::string text = read_file(real("frd/bar.frd"));
    std::string mesh = text.substr(text.find("    2C"), text.find("    1PSTEP") - text.find("    2C"));
    mesh.replace(mesh.find("1000 0.00000E+00"), 16, "1000-5.00000E+00");
    write("a.frd", text.insert(text.find("  100CL  102"), mesh));
    EXPECT_EQ(run("FIELD new: f file= 'a.frd'; print(map(range(2), |i| [f step= i].bounds[0]));").printed,
              "(0, -5)\n");
}

using HostileFrd = SolverFiles;

TEST_F(HostileFrd, AShortLastRowAndEndlessComponentsAreRefused) {
    std::string text = read_file(real("frd/bar.frd"));
    write("a.frd", std::string(text).erase(text.find("\n -3", text.find("DISP")) - 12, 12));
    EXPECT_THAT(ask("a.frd", "1").messages, HasSubstr("has too few numbers"));
    for (int i = 0; i < 1000; ++i) text.insert(text.find(" -5  D1"), " -5  D1\n");
    write("a.frd", text);
    EXPECT_THAT(ask("a.frd", "1").messages, HasSubstr("1000 components at most"));
}

}  // namespace
}  // namespace oscar::test
