#include <fmt/core.h>

#include <filesystem>
#include <thread>

#include "base/file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

/// The cube from -2 to 2, in 8 x 8 x 8 cells. T is `heat` times x, U turns about z at `spin`, S is one stress
/// everywhere, and the first `dead` cells are deleted.
std::string cube(double heat, double spin = 1, int dead = 0) {
    std::string warmth;
    std::string flow;
    std::string stress;
    std::string status;
    for (int i = 0; i < 729; ++i) {
        const Vec3 at = Vec3(i % 9, i / 9 % 9, i / 81) / 2.0 - 2.0;
        warmth += fmt::format("{}\n", heat * at.x);
        flow += fmt::format("{} {} 0\n", -spin * at.y, spin * at.x);
        stress += "3 4 0 4 -3 0 0 0 1\n";
        if (i < 512) status += i < dead ? "0\n" : "1\n";
    }
    return "# vtk DataFile Version 3.0\nt\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 9 9 9\nORIGIN -2 -2 "
           "-2\nSPACING 0.5 0.5 0.5\n"
           "POINT_DATA 729\nSCALARS T float\nLOOKUP_TABLE default\n" +
           warmth + "VECTORS U float\n" + flow + "TENSORS S float\n" + stress +
           "CELL_DATA 512\nSCALARS STATUS float\nLOOKUP_TABLE default\n" + status;
}

class FieldOperations : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("run_0.vtk", cube(1));
        write("run_1.vtk", cube(3, 2));
    }

    void expect(const std::string& script, const std::vector<double>& numbers, double slack = 2e-3) const {
        EXPECT_THAT(numbers_in(printed(open + script)), Pointwise(DoubleNear(slack), numbers)) << script;
    }

    /// Seen from +z, so that the picture's 64 rows span the cube's top.
    Image top(const std::string& script) const {
        const Outcome outcome = shoot(open + script +
                                      "ACTOR new! modeler= f; CAMERA new! position= (0, 0, 1002) view_angle= "
                                      "0.22918; SCENE new! start!;");
        EXPECT_EQ(outcome.messages, usual_notes());
        return outcome.frames.at(0);
    }

    const std::string open = "FIELD new: f file= 'run_*.vtk';";
};

TEST_F(FieldOperations, QuantitiesArePartsInvariantsAndFormulas) {
    expect(
        "for q in ('U', 'U.x', 'S.xy', 'S.mises', 'S.max_principal', 'S.mid_principal', 'S.min_principal', "
        "'S.tresca', '0.5 * dot(U, U) + T', 'T > 1')"
        "{ print([f probe: (q, (1.5, 2, 0))]); }",
        {-2, 1.5, 0, -2, 4, std::sqrt(76.0), 5, 1, -5, 10, 4.625, 1});
    expect(
        "f factor: ('T', 10); print([f maximum: 'T + 1'], [f peak: 'T'], [f time_of_peak: 'T'], [f "
        "place_of_lowest: 'T'].x);",
        {21, 60, 1, -2});
    EXPECT_EQ(
        printed(open + "f unit: ('S', 'MPa'); print([f unit_of: 'S.mises'], [f probe: ('T', (9, 0, 0))]);"),
        "MPa nil");
    EXPECT_THAT(run(open + "print([f maximum: '2 * V']);").messages,
                testing::AllOf(HasSubstr("has no field \"V\""), HasSubstr("its fields are T, U, S, STATUS")));
}

TEST_F(FieldOperations, CutsHaveTheirShapes) {
    expect("SLICE new: s of= f normal= (1, 1, 0); print(s.area);", {16 * std::sqrt(2.0)});
    expect("SLICE new: s of= f offset= 2; print(s.area, [s minimum: 'T']);", {16, 2});
    expect("CUTAWAY new: c of= f offset= 0.3; print(c.area, [c maximum: 'T']);", {32 + 16 * 2.3, 0.3}, 5e-3);
    expect("ISOSURFACE new: i of= f field= 'T' value= 1.2; f time= 0.5; print(i.area, i.bounds[0]);",
           {16, 0.6});
    expect("THRESHOLD new: t of= f field= 'T' above= 1; print(t.cell_count, [t invert= true].cell_count);",
           {128, 384});
    expect("MIRROR new: m of= f at= 2; print(m.area, m.bounds[1], [m probe: ('U', (5, 1, 0))]);",
           {160, 6, 1, -1, 0});
    expect(
        "WARP new: w of= [SLICE new! of= f normal= 'z'] warp_by= 'T + 2'; print(w.bounds[5], f.bounds[5]);",
        {4, 2});
}

TEST_F(FieldOperations, OperationsChainAndCanBeAnimated) {
    expect(
        "f step= 0; CUTAWAY new: c of= f normal= 'y'; ISOSURFACE new: i of= c field= 'T' value= 0.1; ACTOR "
        "new! "
        "modeler= i;"
        "SCENE new! cues= [MOVE new! target= c slot= 'offset' to= 1] start!; print(i.area);",
        {12});
}

TEST_F(FieldOperations, ARotationHasItsVorticityStreamlinesAndTracers) {
    expect(
        "GRADIENT new: g of= f; for q in ('vorticity', 'Q', 'divergence') { print([g probe: (q, (0.3, 1, "
        "0))]); }"
        "print([[GRADIENT new! of= f field= 'T'] probe: ('gradient', (1, 1, 1))]);",
        {0, 0, 2, 1, 0, 1, 0, 0});
    expect(
        "STREAMLINES new: s of= f seeds= (1, 0, 0.5); print([s minimum: 'U'], [s maximum: 'U'], s.bounds);",
        {1, 1, -1, 1, -1, 1, 0.5, 0.5}, 5e-3);
    // The spin goes from 1 to 2, so the angle is t + t * t / 2, in any order of asking.
    expect(
        "TRACERS new: t of= f seeds= (1, 0, 0) interval= 9; for time in (1, 0.5) { f time= time; print([t "
        "point: 0]); }",
        {std::cos(1.5), std::sin(1.5), 0, std::cos(0.625), std::sin(0.625), 0});
    expect("print([ARROWS new! of= f count= 100].point_count);", {100}, 40);
}

TEST_F(FieldOperations, DottedNamesFactorsAndTinyMeshesWork) {
    expect("f factor: ('U', 2); print([[GRADIENT new! of= f] maximum: 'vorticity']);", {4});
    std::string tiny = cube(1);
    for (const auto& [from, to] :
         {std::pair("ORIGIN -2 -2 -2\nSPACING 0.5 0.5 0.5", "ORIGIN 0 0 0\nSPACING 1e-7 1e-7 1e-7"),
          {"SCALARS T ", "SCALARS alpha.water "}})
        tiny.replace(tiny.find(from), std::string_view(from).size(), to);
    write("run_0.vtk", tiny);
    expect(
        "print([THRESHOLD new! of= f field= 'alpha.water >= 1'].cell_count, [SLICE new! of= f normal= (1, 1, "
        "0)].area * 1e14);",
        {128, 64 * std::sqrt(2.0)}, 0.01);
}

TEST_F(FieldOperations, DeletedElementsVanish) {
    write("run_1.vtk", cube(3, 2, 64));
    expect(
        "print(f.cell_count); f step= 1; print(f.cell_count, f.bounds[4]); f alive_by= nil; "
        "print(f.cell_count);",
        {512, 448, -1.5, 512});
}

TEST_F(FieldOperations, TheRangeIsOneForTheRunLeavesOutNanAndCanBeShared) {
    expect(
        "f color_by= 'T'; SLICE new: s of= f offset= 1; print(f.color_range, s.color_range);"
        "FIELD new: g file= 'run_0.vtk' color_by= 'T' color_range~ f.color_range; print(g.color_range);"
        "f color_by= 'sqrt(T + 3)'; print(f.color_range); f color_by= 'T + 1' color_scale= 'symmetric'; "
        "print(f.color_range);",
        {-6, 6, -6, 6, -6, 6, 0, 3, -7, 7});
}

TEST_F(FieldOperations, BandsLogarithmsAndOddValuesHaveTheirColoursInBothRenderers) {
    for (const char* renderer : {"RAYTRACER", "VTK"}) {
        overrides.renderer = renderer;
        const auto at = [](const Image& image, double x) {
            return rgb_at(image, static_cast<int>(48 + 16 * x), 32);
        };
        const Image bands =
            top("f color_by= 'T' color_map= ('black', 'red') color_bands= 2 color_range= (-1, 1) "
                "color_below= 'blue' color_above= 'lime';");
        EXPECT_LE(difference(at(bands, -1.5), {0, 0, 255}), 3) << renderer;
        EXPECT_LE(difference(at(bands, 1.5), {0, 255, 0}), 3) << renderer;
        EXPECT_LE(difference(at(bands, 0.15), at(bands, 0.85)), 1) << renderer;
        EXPECT_GT(difference(at(bands, 0.15), at(bands, -0.15)), 100) << renderer;
        const Image powers =
            top("f color_by= '10 ^ T' color_scale= 'log' color_range= (0.01, 100) color_map= ('blue', "
                "'blue', 'lime', 'red', 'red');");
        EXPECT_LE(difference(at(powers, 0), {0, 255, 0}), 20) << renderer;
        EXPECT_LE(difference(at(top("f color_by= 'sqrt(T)' color_nan= 'magenta';"), -1), {255, 0, 255}), 3)
            << renderer;
    }
}

TEST_F(FieldOperations, ThinEdgesAreUnbroken) {
    const Image image =
        top("f edges= 'all' edge_color= 'black' edge_radius= 0.012 color_by= 'STATUS' color_map= ('white', "
            "'white');");
    for (int line = 24; line < 80; line += 8)
        EXPECT_LT(rgb_at(image, line - 1, 36)[0] + rgb_at(image, line, 36)[0], 480) << line;
}

TEST_F(FieldOperations, OneCueSwingsAModeWithNoDoubledFrame) {
    const Outcome outcome = shoot(open +
                                  "f warp_by= 'U' warp_share= 0.1; ACTOR new! modeler= f;"
                                  "SCENE new! fps= 4 tick_actions= { print(round([f point: 0].x + 2, 3)); } "
                                  "cues= [SWING new! target= f step= 1 duration= 1] start!;");
    EXPECT_EQ(outcome.messages, "");
    EXPECT_EQ(outcome.printed, "0\n0.49\n0\n-0.49\n");
    EXPECT_NE(outcome.frames.at(0).pixels, outcome.frames.at(3).pixels);
}

TEST_F(FieldOperations, FilesPlayByTheirNumbersAndLeftoversAreNoticed) {
    for (const int number : {2, 10, 1100, 9999, 10000}) write(fmt::format("n{}.vtk", number), cube(number));
    const std::string script =
        "FIELD new: f file= 'n*.vtk'; print(map(range(5), |i| [f step= i maximum: 'T'] / 2));";
    EXPECT_EQ(printed(script), "(2, 10, 1100, 9999, 10000)");
    std::filesystem::last_write_time("n10000.vtk",
                                     std::filesystem::last_write_time("n2.vtk") - std::chrono::hours(5));
    EXPECT_THAT(run(script).messages, testing::AllOf(HasSubstr("warning"), HasSubstr("n10000.vtk")));
}

TEST_F(FieldOperations, ARestartWinsAndPartsJoin) {
    const auto collection = [](const std::vector<std::array<int, 3>>& entries) {
        std::string text = "<VTKFile type='Collection'><Collection>";
        for (const auto& [time, part, file] : entries)
            text += fmt::format("<DataSet timestep='{}' part='{}' file='run_{}.vtk'/>", time, part, file);
        return text + "</Collection></VTKFile>";
    };
    // Only the hashes of files that are no longer fresh are kept for the second collection.
    while (is_too_fresh_to_trust(stamp_of("run_1.vtk").value())) std::this_thread::yield();
    write("a.pvd", collection({{0, 0, 0}, {10, 0, 0}, {20, 0, 0}, {10, 0, 1}, {20, 0, 1}, {30, 0, 1}}));
    const Outcome restarted = run("FIELD new: f file= 'a.pvd' time= 10; print(f.times, [f maximum: 'T']);");
    EXPECT_EQ(restarted.printed, "(0, 10, 20, 30) 6\n");
    EXPECT_THAT(restarted.messages, HasSubstr("the later steps win"));
    write("a.pvd", collection({{5, 0, 0}, {5, 1, 1}}));
    EXPECT_EQ(printed("FIELD new: f file= 'a.pvd'; print(f.times, f.cell_count, f.parts);"),
              "(5,) 1024 (part 0, part 1)");
}

TEST_F(FieldOperations, AnEmptyStepIsLegal) {
    write("run_0.vtk", "# vtk DataFile Version 3.0\nt\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 0 float\n");
    const Outcome outcome =
        shoot(open +
              "f color_by= 'T'; print(f.color_range); ACTOR new! modeler= [CUTAWAY new! of= f edges= 'all'];"
              "ACTOR new! modeler= [STREAMLINES new! of= [GRADIENT new! of= f]]; SCENE new! background= "
              "'white' cues= [PLAY new! liaison= f] start!;");
    EXPECT_EQ(outcome.messages, "");
    EXPECT_EQ(outcome.printed, "(-6, 6)\n");
    EXPECT_EQ(rgb_at(outcome.frames.at(0), 44, 32), (Rgb{255, 255, 255}));
    EXPECT_NE(rgb_at(outcome.frames.at(1), 44, 32), (Rgb{255, 255, 255}));
    write("run_0.vtk",
          "<VTKFile type=\"UnstructuredGrid\"><UnstructuredGrid><Piece NumberOfPoints=\"0\" "
          "NumberOfCells=\"0\"><Points></Points></Piece></UnstructuredGrid></VTKFile>");
    expect("f step= 0; print(f.point_count);", {0});
}

}  // namespace
}  // namespace oscar::test
