#include <fmt/core.h>

#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class DerivedSurfaces : public Workspace {
protected:
    /// A block from 0 to 4, 2 and 2, in which T is `heat` times x + y, and `cells` are further fields.
    static std::string block(int heat, const std::string& cells = "") {
        std::string warmth;
        for (int i = 0; i < 45; ++i) warmth += fmt::format("{} ", heat * (i % 5 + i / 5 % 3));
        return "# vtk DataFile Version 3.0\nt\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 5 3 3\nORIGIN 0 "
               "0 0\n"
               "SPACING 1 1 1\nPOINT_DATA 45\nSCALARS T float\nLOOKUP_TABLE default\n" +
               warmth + '\n' + cells;
    }

    /// The block with fields that have one value on all its cells.
    static void write_uniform(const std::vector<std::pair<std::string, std::string>>& fields) {
        std::string text = fmt::format("CELL_DATA 16\nFIELD f {}\n", fields.size());
        for (const auto& [name, value] : fields) {
            text += fmt::format("{} {} 16 float\n", name, std::ranges::count(value, ' ') + 1);
            for (int cell = 0; cell < 16; ++cell) text += value + '\n';
        }
        write("a.vtk", block(1, text));
    }

    void SetUp() override {
        Workspace::SetUp();
        for (const int step : {0, 1, 2})
            write(fmt::format("run_{}.vtk", step), block(step == 1 ? 3 : 1 + step / 2));
    }

    void expect(const std::string& script, const std::vector<double>& numbers) const {
        EXPECT_THAT(numbers_in(printed("FIELD new: f file= 'run_*.vtk';" + script)),
                    Pointwise(DoubleNear(1e-3), numbers))
            << script;
    }
};

TEST_F(DerivedSurfaces, HaveTheirOwnRangeIfTheyChooseTheirColours) {
    expect(
        "f color_by= 'T'; print([SLICE new! of= f].color_range, [SLICE new! of= f color_by= "
        "'T'].color_range);",
        {0, 18, 2, 12});
    expect(
        "THRESHOLD new: t of= f field= 'x' below= 1 color_by= 'T'; print(t.color_range, [SLICE new! of= t "
        "normal= 'y'].color_range);",
        {0, 9, 0, 9});
    expect(
        "print([CUTAWAY new! of= f color_by= 'T'].color_range, [ISOSURFACE new! of= f field= 'x' value= 3.5 "
        "color_by= 'T'].color_range);",
        {0, 12, 3.5, 16.5});
    expect("print([STREAMLINES new! of= f field= '(0, 0, 1)' seeds= (1, 1, 1) color_by= 'T'].color_range);",
           {2, 6});
}

TEST_F(DerivedSurfaces, InheritASetRangeOnlyForTheSameQuantity) {
    expect(
        "f color_by= 'T' color_range= (7, 8); for q in ('T', 'y') { print([CUTAWAY new! of= f color_by= "
        "q].color_range); }",
        {7, 8, 0, 2});
}

TEST_F(DerivedSurfaces, OfOneValueHaveTheirSourcesRange) {
    expect(
        "print([ISOSURFACE new! of= f field= 'T' value= 2.5 color_by= 'T'].color_range,"
        "[SLICE new! of= f normal= (1, 1, 0) color_by= 'x + y'].color_range,"
        "[THRESHOLD new! of= f field= 'T' above= 99 color_by= 'T'].color_range);",
        {0, 18, 0, 6, 0, 18});
}

TEST_F(DerivedSurfaces, HaveARangeThatHoldsStillThroughTheShot) {
    const std::string cast =
        "f step= 0; SLICE new: s of= [THRESHOLD new! of= f field= 'y' below= 1] color_by= 'T'; ACTOR new! "
        "modeler= s;"
        "SCENE new: film fps= 2 duration= 1 tick_actions= { print(s.color_range); };";
    expect(cast + "film cues= [PLAY new! liaison= f from= 1 duration= 1] start!;", {4, 9, 4, 9});
    expect(cast + "film cues= [MOVE new! target= s slot= 'offset' to= 1] start!;", {0, 15, 0, 15});
    expect(cast + "s offset~ film.time; film start!;", {0, 15, 0, 15});
    expect(cast + "film duration= 1.5 tick_actions= { s offset= film.time; print(s.color_range); } start!;",
           {2, 9, 0, 15, 0, 15});
}

TEST_F(DerivedSurfaces, AMirrorKnowsPseudovectorsByNameUnlessTold) {
    write_uniform({{"B", "1 2 3"},
                   {"angular_momentum", "1 2 3"},
                   {"magnetic_force", "1 2 3"},
                   {"swirl", "1 2 3"},
                   {"helicity", "4"},
                   {"omega", "5"},
                   {"u", "6"},
                   {"v", "7"},
                   {"vort_z", "8"}});
    const std::string ask =
        "; for q in m.fields { if q != 'T' { print([m probe: (q, (-1.5, 0.5, 0.5))]); } }";
    expect("MIRROR new: m file= 'a.vtk'" + ask, {1, -2, -3, 1, -2, -3, -1, 2, 3, -1, 2, 3, -4, 5, -6, 7, -8});
    expect(
        "MIRROR new: m file= 'a.vtk' pseudo= ('swirl', 'u') proper= ('B', 'helicity') unchanged= "
        "'magnetic_force'" +
            ask,
        {-1, 2, 3, 1, -2, -3, 1, 2, 3, 1, -2, -3, 4, 5, 6, -7, -8});
    EXPECT_THAT(run("print([MIRROR new! file= 'a.vtk' pseudo= 'swril'].area);").messages,
                HasSubstr("has no field \"swril\""));
}

TEST_F(DerivedSurfaces, AnObliqueMirrorTurnsVectorsAndTensors) {
    write_uniform({{"V", "1 2 3"},
                   {"vorticity", "1 2 3"},
                   {"S", "1 2 3 4 5 6"},
                   {"G", "1 2 3 4 5 6 7 8 9"},
                   {"w_x", "1"},
                   {"w_y", "2"}});
    // This one takes x to -y, and y to -x.
    expect(
        "MIRROR new: m file= 'a.vtk' normal= (1, 1, 0); print(m.bounds);"
        "for q in m.fields { print([m probe: (q, (-0.5, -3.5, 0.5))]); }",
        {-2, 4, -4, 2,  0, 2, 4,  -2, -1, 3,  2,  1,  -3, 2,  1,
         3,  4, -6, -5, 5, 4, -6, 2,  1,  -3, -8, -7, 9,  -2, -1});
}

TEST_F(DerivedSurfaces, AnObliqueMirrorLiesAtTheSideOfTheUncutMesh) {
    expect("print([MIRROR new! of= [SLICE new! of= f] normal= (1, 1, 0)].bounds);", {-2, 2, -2, 2, 0, 2});
}

TEST_F(DerivedSurfaces, AFitTurnsTensorsAsAMirrorDoes) {
    // The second step is the first, turned by a right angle about z.
    const std::string head = "3\nProperties=species:S:1:pos:R:3:S:R:9\n";
    write("a.xyz", fmt::format("{0}C 0 0 0 {1}C 1 0 0 {1}C 0 2 0 {1}{0}C 0 0 0 {2}C 0 1 0 {2}C -2 0 0 {2}",
                               head, "1 2 3 4 5 6 7 8 9\n", "5 -4 -6 -2 1 3 -8 7 9\n"));
    expect("print([PARTICLES new! file= 'a.xyz' fit= 'all' step= 1 values: 'S'][0]);",
           {1, 2, 3, 4, 5, 6, 7, 8, 9});
}

TEST_F(DerivedSurfaces, AGhostTintsNothingInAnyRenderer) {
    for (const auto& [renderer, quality] : {std::pair("RAYTRACER", Quality::standard),
                                            {"RAYTRACER", Quality::final},
                                            {"VTK", Quality::standard}}) {
        overrides.quality = quality;
        overrides.renderer = renderer;
        const auto picture = [&](const char* ghost) {
            return shoot(fmt::format(
                             "FIELD new: f file= 'run_0.vtk' color_by= 'T' color_map= ('blue', 'red') "
                             "color_bands= 2 "
                             "warp_by= '(0, -0.8, -3)' ghost= {} edge_radius= 0.02 edges= 'feature'; ACTOR "
                             "new! modeler= f;"
                             "CAMERA new! position= (2, 0.6, 12) focal_point= (2, 0.6, 0) orthographic= true;"
                             "SCENE new! background= 'white' start!;",
                             ghost))
                .frames.at(0);
        };
        const Image plain = picture("false");
        const Image haunted = picture("true");
        EXPECT_NE(plain.pixels, haunted.pixels) << renderer;
        for (const int x : {38, 62})
            EXPECT_LE(difference(rgb_at(plain, x, 31), rgb_at(haunted, x, 31)), 12) << renderer << x;
    }
}

TEST_F(DerivedSurfaces, TheGhostOfASmoothBodyShows) {
    const std::string ball =
        "ISOSURFACE new: ball file= 'run_0.vtk' field= 'length((x - 2, y - 1, z - 1))' value= 0.9 "
        "crease_angle= 100 edge_radius= 0.05 warp_by= '(50, 0, 0)' ghost= {}; ACTOR new! modeler= ball;"
        "CAMERA new! position= (3, 2, 7) focal_point= (2, 1, 1); SCENE new! start!;";
    EXPECT_NE(shoot(fmt::format(fmt::runtime(ball), true)).frames.at(0).pixels,
              shoot(fmt::format(fmt::runtime(ball), false)).frames.at(0).pixels);
}

}  // namespace
}  // namespace oscar::test
