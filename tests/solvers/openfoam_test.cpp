#include "tests/solvers/solver_files.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;
using RealFoam = SolverFiles;

std::string foam_file(const std::string& kind, const std::string& body) {
    return fmt::format("FoamFile\n{{\n format ascii;\n class {};\n}}\n{}\n", kind, body);
}

std::string foam_scalar(const std::string& value, const std::string& condition = "type zeroGradient;") {
    return foam_file("volScalarField",
                     fmt::format("internalField {};\nboundaryField {{ \".*\" {{ {} }} }}", value, condition));
}

TEST_F(RealFoam, StressesAreTheSolversInEachLayout) {
    for (const char* layout : {"solid", "decomposed", "collated"})
        expect_answers(real("openfoam/") + layout, "openfoam/solid.txt");
}

TEST_F(RealFoam, PatchesThatStateNoValueHaveOpenFoams) {
    expect_answers(real("openfoam/duct"), "openfoam/duct.txt");
    expect_answers(real("openfoam/wedge"), "openfoam/wedge.txt");
}

TEST_F(RealFoam, ValuesAtPointsDoNotDependOnTheProcessors) {
    const std::string questions =
        "f.point_count, round(f.area, 2), map(range(1, 14), |i| [f probe: ('point:sigma.xz', (0.2 + 0.2 * i, "
        "0.6, "
        "0.5))])";
    const std::vector<double> whole = numbers_in(ask(real("openfoam/solid"), questions).printed);
    ASSERT_EQ(whole.size(), 15);
    for (const char* layout : {"decomposed", "collated"})
        EXPECT_THAT(numbers_in(ask(real("openfoam/") + layout, questions).printed),
                    testing::Pointwise(testing::DoubleNear(1e-4), whole));
}

TEST_F(RealFoam, ARunThatWentOnInParallelHasAllItsTimes) {
    copy_real("openfoam/solid", "case");
    copy_real("openfoam/decomposed", "case");
    fs::copy("case/2", "case/1");
    for (const std::string folder : {"case/processor0/", "case/processor1/"})
        fs::copy(folder + "2", folder + "3");
    const Outcome outcome = ask("case", "f.times, f.cell_count");
    EXPECT_EQ(outcome.printed + outcome.messages, "(1, 2, 3) 12\n");
}

TEST_F(RealFoam, AStepThatTheFirstProcessorLacksIsNamed) {
    copy_real("openfoam/decomposed", "case");
    fs::copy("case/processor1/2", "case/processor1/3");
    EXPECT_THAT(ask("case", "f.times").messages, HasSubstr("`processor0/` lacks 1 step that others have"));
}

TEST_F(RealFoam, ASmallSwingOfALargePressureKeepsItsDigits) {
    copy_real("openfoam/solid", "case");
    std::string values;
    for (int cell = 0; cell < 12; ++cell) values += fmt::format(" 101325.{:04}", cell * 7 % 12);
    put("case/2/p", foam_scalar("nonuniform List<scalar> 12(" + values + ")"));
    const Outcome outcome = ask("case",
                                "round(1e4 * ([f maximum: 'cell:p'] - 101325), 3), "
                                "[f maximum: 'point:p'] > [f minimum: 'point:p']");
    EXPECT_EQ(outcome.printed + outcome.messages, "11 true\n");
}

TEST_F(RealFoam, RegionsAreParts) {
    copy_real("openfoam/solid", "case");
    fs::remove_all("case/2");
    for (const auto& [region, value] :
         {std::pair<std::string, std::string>("air", "300"), {"heater", "350"}}) {
        fs::create_directory("case/constant/" + region);
        fs::copy("case/constant/polyMesh", "case/constant/" + region + "/polyMesh");
        put("case/1/" + region + "/T", foam_scalar("uniform " + value));
    }
    const Outcome outcome =
        ask("case", "f.cell_count, [f minimum: 'T'], [[PARTS new! of= f names= 'heater/held'] minimum: 'T']");
    EXPECT_EQ(outcome.printed + outcome.messages, "24 300 350\n");
}

TEST_F(RealFoam, WhatIsLeftOutIsNamed) {
    copy_real("openfoam/solid", "case");
    put("case/2/phi", foam_file("surfaceScalarField", ""));
    put("case/2/lagrangian/spray/positions", "");
    put("case/2/coded", foam_scalar("#codeStream { code #{ os << \"}\"; #}; }"));
    put("case/2/odd", foam_scalar("uniform 4", "type myOwn;"));
    const Outcome outcome = ask("case", "f.fields, [f maximum: 'odd']");
    EXPECT_EQ(outcome.printed, "(D, odd, sigma, part) 4\n");
    for (const char* said : {"left out: phi", "left out: spray", "`coded` is left out",
                             "`odd` states no value on the patch `held`"})
        EXPECT_THAT(outcome.messages, HasSubstr(said));
}

TEST_F(RealFoam, AFieldForAnotherMeshIsLeftOutOfTheFirstConditionsOnly) {
    copy_real("openfoam/duct", "case");
    put("case/0/level", foam_scalar("nonuniform List<scalar> 2(1 2)"));
    EXPECT_THAT(ask("case", "1").messages,
                HasSubstr("warning: `level` is left out: `internalField` has 2 values"));
    fs::rename("case/0", "case/1");
    EXPECT_THAT(ask("case", "1").messages, HasSubstr("case/1/level: error: `internalField` has 2 values"));
}

TEST_F(RealFoam, NumbersOfOtherSizesAndAReferenceLevelAreHeeded) {
    copy_real("openfoam/solid", "case");
    std::string floats;
    for (int cell = 0; cell < 12; ++cell)
        floats += std::string(cell == 5 ? "\x40\x20\0\0" : "\x3f\x80\0\0", 4);
    put("case/2/T", foam_scalar("nonuniform List<scalar> 12(" + floats + "); referenceLevel 300"));
    change("case/2/T", "ascii;", "binary; arch \"MSB;label=64;scalar=32\";");
    EXPECT_EQ(ask("case", "[f minimum: 'cell:T'], [f maximum: 'cell:T']").printed, "301 302.5\n");
}

TEST_F(RealFoam, AChangeToAnIncludedFileIsSeen) {
    copy_real("openfoam/solid", "case");
    put("case/2/T", foam_scalar("uniform $start"));
    change("case/2/T", "internalField", "#include \"../start\"\ninternalField");
    for (const std::string value : {"5", "6"}) {
        write("case/start", "start " + value + ";");
        EXPECT_EQ(ask("case", "[f peak: 'T']").printed, value + '\n');
    }
}

TEST_F(RealFoam, AMeshMoves) {
    copy_real("openfoam/solid", "case");
    fs::copy("case/2", "case/3");
    put("case/3/polyMesh/points", read_file("case/constant/polyMesh/points"));
    change("case/3/polyMesh/points", "(0 0 0)", "(-1 0 0)");
    EXPECT_EQ(run("FIELD new: f file= 'case'; print(f.bounds[0]); f step= 1; print(f.bounds[0]);").printed,
              "0\n-1\n");
}

TEST_F(RealFoam, CellsOfEachShapeAreWhole) {
    // A pyramid with a tetrahedron on one of its sides.
    const std::string mesh = "case/constant/polyMesh/";
    put(mesh + "points", foam_file("vectorField", "6((0 0 0) (6 0 0) (6 6 0) (0 6 0) (3 3 4) (3 -4 0))"));
    put(mesh + "faces",
        foam_file("faceList",
                  "8(3(0 1 4) 4(0 3 2 1) 3(1 2 4) 3(2 3 4) 3(3 0 4) 3(0 1 5) 3(0 5 4) 3(5 1 4))"));
    put(mesh + "owner", foam_file("labelList", "8(0 0 0 0 0 1 1 1)"));
    put(mesh + "neighbour", foam_file("labelList", "1{1}"));
    put(mesh + "boundary", foam_file("polyBoundaryMesh", "1(all { type wall; nFaces 7; startFace 1; })"));
    put("case/0/T", foam_scalar("nonuniform List<scalar> 2(3 7)"));
    EXPECT_EQ(ask("case",
                  "round([SLICE new! of= f normal= 'z' area?], 2), [f probe: ('cell:T', (3, 3, 1))], [f "
                  "probe: ('cell:T', (3, -1, 1))]")
                  .printed,
              "12 3 7\n");
}

using HostileFoam = SolverFiles;

TEST_F(HostileFoam, DamagedCountsAreRefusedWithTheirFile) {
    const std::vector<std::array<std::string, 3>> damages{
        {"constant/polyMesh/points", "\n36\n", "\n2000000000\n"},
        {"constant/polyMesh/points", "\n36\n(", "\n2000000000{(0 0 0)}\n("},
        {"constant/polyMesh/faces", "\n52\n", "\n-52\n"},
        {"constant/polyMesh/faces", "\n4(", "\n99999999999("},
        {"constant/polyMesh/faces", "\n4(1 ", "\n4(1000 "},
        {"constant/polyMesh/owner", "(\n0\n", "(\n2000000000\n"},
        {"constant/polyMesh/neighbour", "(\n1\n", "(\n-7\n"},
        {"constant/polyMesh/boundary", "nFaces          4;", "nFaces 4000000000;"},
        {"2/sigma", "\n12\n", "\n11\n"},
        {"2/sigma", "\n12\n", "\n1200000000\n"},
        {"2/D", "\n12\n(", "\n1200000000{(0 0 0)}("}};
    for (const auto& [file, from, to] : damages) {
        fs::remove_all("case");
        copy_real("openfoam/solid", "case");
        change("case/" + file, from, to);
        EXPECT_THAT(ask("case", "1").messages, testing::ContainsRegex("case/" + file + "(:[0-9]+)?: error"))
            << to;
    }
}

TEST_F(HostileFoam, MacrosAndIncludesWithoutEndAreRefused) {
    copy_real("openfoam/solid", "case");
    std::string doubling = "a0 1 1;";
    std::string nesting = "a0 { }";
    for (int i = 1; i < 60; ++i) {
        doubling += fmt::format("a{} $a{} $a{};", i, i - 1, i - 1);
        nesting += fmt::format("a{} {{ b $a{}; }}", i, i - 1);
    }
    for (const auto& [text, said] : {std::pair<std::string, std::string>(doubling, "over a million words"),
                                     {nesting, "nested too deeply"},
                                     {"#include \"T\"", "nested too deeply"}}) {
        write("case/2/T", foam_file("volScalarField", text));
        EXPECT_THAT(ask("case", "1").messages, HasSubstr(said));
    }
}

TEST_F(HostileFoam, BinaryFilesCutAnywhereAreAnError) {
    for (const std::string file :
         {"decomposed/processor1/2/sigma", "decomposed/processor0/constant/polyMesh/faces",
          "collated/processors2/2/D"}) {
        const std::string layout = file.substr(0, file.find('/'));
        fs::remove_all(layout);
        copy_real("openfoam/" + layout, layout);
        const std::string whole = read_file(file);
        for (std::size_t length = 1; length + 100 < whole.size(); length += 157) {
            write(file, whole.substr(0, length));
            EXPECT_THAT(ask(layout, "1").messages, testing::AllOf(HasSubstr(file), HasSubstr("error")))
                << length;
        }
    }
}

}  // namespace
}  // namespace oscar::test
