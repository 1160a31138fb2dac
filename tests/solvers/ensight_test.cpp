#include "tests/solvers/solver_files.hpp"

namespace oscar::test {
namespace {

class RealEnsight : public SolverFiles {
protected:
    /// A triangle whose nodes are 30, 20 and 10. The file ends with no line end.
    static void write_triangle(const std::string& rest_of_case) {
        write("geo",
              "a\nb\nnode id given\nelement id "
              "off\npart\n1\none\ncoordinates\n3\n30\n20\n10\n0\n3\n0\n0\n0\n4\n0\n0\n0\n"
              "tria3\n1\n         1         2         3");
        write("a.case",
              "FORMAT # of the file\ntype: ensight gold\nGEOMETRY\nmodel: geo # fixed\n" + rest_of_case);
    }

    static std::string scalars(int first) {
        return fmt::format("T\npart\n1\ncoordinates\n{}\n{}\n{}\n", first, first + 1, first + 2);
    }
};

TEST_F(RealEnsight, StressesAreTheSolvers) {
    for (const char* form : {"ascii", "binary"})
        expect_answers(real("ensight/") + form + "/solid.case", "ensight/solid.txt");
}

TEST_F(RealEnsight, CommentsIdsAndComplexVariablesAreReadAndTheRestIsNamed) {
    write_triangle(
        "measured: dust\nVARIABLE\nconstant per case: Re 100\nscalar per node: T t#1 # in K\n"
        "complex scalar per node: p t#1 im 50.\n");
    write("t#1", scalars(1));
    write("im", scalars(7));
    const Outcome outcome =
        ask("a.case", "f.area, [f value_of: ('T', 10)], [f maximum: 'p_r'], [f maximum: 'p_i']");
    EXPECT_EQ(outcome.printed, "6 3 3 9\n");
    EXPECT_THAT(outcome.messages, HasSubstr("not read: the `measured` geometry, `Re` (constant per case)"));
}

TEST_F(RealEnsight, StepsMayBeSpreadOverSeveralFiles) {
    write_triangle(
        "VARIABLE\nscalar per node: 1 1 T t*\nTIME\ntime set: 1\nnumber of steps: 3\ntime values file: "
        "times\n"
        "FILE\nfile set: 1\nfilename index: 4\nnumber of steps: 2\nfilename index: 7\nnumber of steps: 1\n");
    const auto step = [](int first) { return "BEGIN TIME STEP\n" + scalars(first) + "END TIME STEP\n"; };
    write("times", "0.5 1\n2\n");
    write("t4", step(10) + step(20));
    write("t7", step(30));
    EXPECT_EQ(ask("a.case", "f.times, map(range(3), |i| [[f step= i] minimum: 'T'])").printed,
              "(0.5, 1, 2) (10, 20, 30)\n");
}

using HostileEnsight = RealEnsight;

TEST_F(HostileEnsight, DamagedCountsAreRefusedWithTheirFile) {
    write_triangle("");
    change("geo", "coordinates\n3", "coordinates\n2000000000");
    EXPECT_THAT(ask("a.case", "1").messages, testing::ContainsRegex("geo:[0-9]+: error"));
    write_triangle("VARIABLE\ntensor asym per node: T var\n");
    const std::string grid = "grid\nblock uniform\n1200 1200 1200\n0 0 0 1 1 1\n";
    write("geo", "a\nb\nnode id off\nelement id off\npart\n1\n" + grid);
    write("var", "T\npart\n1\nblock\n1\n");
    EXPECT_THAT(ask("a.case", "1").messages, testing::ContainsRegex("var:[0-9]+: error"));
    write_triangle("");
    write("geo", "a\nb\nnode id off\nelement id off\npart\n1\n" + grid + "part\n2\n" + grid);
    EXPECT_THAT(ask("a.case", "1").messages, HasSubstr("20 million points at most"));
}

}  // namespace
}  // namespace oscar::test
