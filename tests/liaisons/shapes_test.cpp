#include <fmt/core.h>

#include <numbers>

#include "base/file.hpp"
#include "geometry/modelling/polygons.hpp"
#include "tests/support/pictures.hpp"

namespace oscar::test {
namespace {

using std::numbers::pi;

class Shapes : public Workspace {
protected:
    /// With no volume, it must have none.
    void expect_measures(const std::string& shape, double area, std::optional<double> volume,
                         double tolerance = 0.01) const {
        SCOPED_TRACE(shape);
        const std::vector<double> found =
            numbers_in(printed("let s = [" + shape + "]; print(s.area, s.volume);"));
        ASSERT_EQ(found.size(), volume ? 2U : 1U);
        EXPECT_NEAR(found[0], area, tolerance * area);
        EXPECT_NEAR(found.back(), volume.value_or(found[0]), tolerance * volume.value_or(0));
    }

    Image seen(const std::string& script) const {
        const Outcome outcome = shoot(script +
                                      "CAMERA new: c position= (0, 0, 10) orthographic= true view_angle= "
                                      "11.42; SCENE new: s background= 'black' start!;");
        EXPECT_EQ(outcome.messages, usual_notes());
        return outcome.frames.at(0);
    }
};

TEST_F(Shapes, RoundOnesHaveTheirAreaAndVolumeWholeAndInPart) {
    struct Known {
        const char* shape;
        double curved;
        double ends;
        double section;
        double volume;
    };
    const double stretch = std::sqrt(3 + 9.0);  // of the hyperboloid r^2 = 1 + 3 y^2
    for (const auto& [shape, curved, ends, section, volume] : std::vector<Known>{
             {"SPHERE new! radius= 2", 16 * pi, 0, 2 * pi, 32 * pi / 3},
             {"SPHERE new! radius= 1 arc= (0, 90)", 2 * pi, pi, pi / 4, 2 * pi / 3},
             {"CYLINDER new! radius= 2 height= 3", 12 * pi, 8 * pi, 6, 12 * pi},
             {"CAPSULE new! radius= 1 height= 2", 8 * pi, 0, 2 + pi / 2, 10 * pi / 3},
             {"CONE new! radius= 3 height= 4", 15 * pi, 9 * pi, 6, 12 * pi},
             {"CONE new! radius= 4 top_radius= 1 height= 4", 25 * pi, 17 * pi, 10, 28 * pi},
             {"TORUS new! radius= 3 tube_radius= 1", 12 * pi * pi, 0, pi, 6 * pi * pi},
             {"PARABOLOID new! radius= 1 height= 1", pi / 6 * (std::pow(5, 1.5) - 1), pi, 2.0 / 3, pi / 2},
             {"HYPERBOLOID new! radius= 2 waist= 1 height= 2",
              2 * pi * (std::sqrt(13) + std::asinh(stretch) / stretch), 8 * pi,
              2 + std::asinh(std::sqrt(3)) / std::sqrt(3), 4 * pi},
             {"REVOLUTION new! profile= ((1, 0), (2, 0), (2, 1), (1, 1)) closed= true", 12 * pi, 0, 1,
              3 * pi}}) {
        expect_measures(shape, curved + ends, volume);
        expect_measures(std::string(shape) + " sweep= 100", (curved + ends) / 3.6 + 2 * section,
                        volume / 3.6);
        expect_measures(std::string(shape) + " sweep= 270 capped= false", curved * 0.75, std::nullopt);
    }
    expect_measures("DISK new! radius= 2 inner_radius= 1 sweep= 90", 0.75 * pi, std::nullopt);
    expect_measures("CYLINDER new! capped= false", pi, std::nullopt);
    expect_measures("TORUS new! radius= 3 tube_radius= 1 arc= (0, 180)", 6 * pi * pi + 12 * pi, 3 * pi * pi);
}

TEST_F(Shapes, DrawnOnesHaveTheirAreaAndVolume) {
    const std::string square = "((-1, -1), (1, -1), (1, 1), (-1, 1))";
    const std::string circle = "[CURVE new! circle: ((0, 0), 0.5)]";
    expect_measures("POLYGON new! points= " + square + " holes= " + circle, 4 - pi / 4, std::nullopt);
    expect_measures("POLYGON new! points= ((0, 0, 0), (0, 2, 0), (0, 1, 0.5), (0, 2, 1), (0, 0, 1))", 1.5,
                    std::nullopt);
    expect_measures(
        "MESH new! points= ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)) faces= ((0, 2, 1), (0, 1, 3), (1, 2, "
        "3), (2, 0, 3))",
        1.5 + std::sqrt(0.75), 1.0 / 6);
    expect_measures("EXTRUSION new! depth= 3 outline= " + square + " holes= " + circle, 32 + 2.5 * pi,
                    12 - 0.75 * pi);
    expect_measures("EXTRUSION new! taper= 0 outline= " + square, 4 + 4 * std::sqrt(2), 4.0 / 3);
    expect_measures("EXTRUSION new! depth= 2 twist= 180 outline= " + circle, 2.5 * pi, pi / 2);
    expect_measures("TUBE new! radius= 0.5 path= ((0, 0), (3, 0), (3, 4))", 7.5 * pi, 1.75 * pi);
    expect_measures("TUBE new! radius= 0.1 closed= true path= " + circle, 0.2 * pi * pi, 0.01 * pi * pi);
}

TEST_F(Shapes, PatchesInEveryBasisAndTrimmedNurbsHaveTheirArea) {
    const auto grid = [](const char* basis, const char* steps) {
        return fmt::format(
            "PATCH new! basis= '{0}' points= map({1}, |y| map({1}, |x| (x[0] * y[1], y[0] * x[1], 0)))",
            basis, steps);
    };
    for (const char* basis : {"b-spline", "catmull-rom"})
        expect_measures(grid(basis, "((0, 1), (2, 1), (4, 1), (6, 1))"), 4, std::nullopt);
    expect_measures(grid("bezier", "((0, 1), (2, 1), (4, 1), (6, 1))"), 36, std::nullopt);
    expect_measures(grid("hermite", "((0, 1), (1, 0), (3, 1), (1, 0))"), 9, std::nullopt);
    expect_measures(grid("power", "((1, 0), (0, 0), (1, 0), (0, 1))"), 4, std::nullopt);
    // z = x y over the unit square.
    expect_measures("PATCH new! points= (((0, 0, 0), (1, 0, 0)), ((0, 1, 0), (1, 1, 1)))", 1.280789,
                    std::nullopt);
    const std::string arch =
        "NURBS new! points= map((0, 2), |z| ((1, 0, z), (1, 1, z), (0, 1, z))) weights= map((0, 1), |z| (1, "
        "sqrt(0.5), 1))";
    expect_measures(arch, pi, std::nullopt);
    expect_measures(arch + " trim= ((0, 0), (1, 0), (1, 1))", pi / 2, std::nullopt);
    expect_measures(arch + " holes= ((-0.1, 0.25), (1.1, 0.25), (1.1, 0.5), (-0.1, 0.5))", 0.75 * pi,
                    std::nullopt);
}

TEST_F(Shapes, SolidsAreCutExactlyAlsoWhereFacesCoincide) {
    const auto both = [](const char* operation, const std::string& shape, const char* shift) {
        return fmt::format("{0} new! of= ({1}, [PIECE new! modeler= {1} position= {2}])", operation, shape,
                           shift);
    };
    expect_measures(both("UNION", "[BOX new!]", "(0.5, 0, 0)"), 8, 1.5, 1e-6);
    expect_measures(both("UNION", "[BOX new!]", "(1, 0, 0)"), 10, 2, 1e-6);
    expect_measures(both("UNION", "[BOX new!]", "(0, 0, 0)"), 6, 1, 1e-6);
    expect_measures(both("DIFFERENCE", "[BOX new!]", "(1, 0, 0)"), 6, 1, 1e-6);
    expect_measures(both("DIFFERENCE", "[BOX new!]", "(0, 0, 0)"), 0, 0);
    expect_measures(both("INTERSECTION", "[SPHERE new! radius= 1]", "(1, 0, 0)"), 2 * pi, 5 * pi / 12);
    expect_measures(both("UNION", "[SPHERE new! radius= 1]", "(0, 0, 1)"), 6 * pi, 2.25 * pi);
    expect_measures("DIFFERENCE new! of= ([BOX new!], [CYLINDER new! radius= 0.25])", 6 + 0.375 * pi,
                    1 - pi / 16);
    expect_measures(
        "UNION new! of= ([SPHERE new!], [PIECE new! modeler= [SPHERE new!] orientation= (90, 0, 0)])", pi,
        pi / 6);
    expect_measures(
        "DIFFERENCE new! of= ([BOX new! size= 4], [" + both("ASSEMBLY", "[BOX new!]", "(0.5, 0, 0)") + "])",
        104, 62.5, 1e-6);
    // Steinmetz's solid.
    const std::string rod = "[CYLINDER new! radius= 1 height= 3]";
    const std::string crossing =
        "INTERSECTION new! of= (" + rod + ", [PIECE new! orientation= (90, 0, 0) modeler= " + rod + "])";
    expect_measures(crossing, 16, 16.0 / 3);
    expect_measures("DIFFERENCE new! of= ([BOX new! size= 4], [" + crossing + "])", 112, 64 - 16.0 / 3);
    EXPECT_EQ(printed("BODY new: b density= 1; ACTOR new: a body= b modeler= [" +
                      both("DIFFERENCE", "[BOX new!]", "(0.5, 0.5, 0)") + "]; print(round(b.mass, 6));"),
              "0.75");
}

TEST(Polygons, AnyStarWithHolesIsFilledExactly) {
    for (int corners = 3; corners < 60; ++corners) {
        std::vector<geometry::Loop> loops(1);
        for (int i = 0; i < corners; ++i)
            loops[0].push_back(Vec2(std::cos(2 * pi * i / corners), std::sin(2 * pi * i / corners)) *
                               (12.0 + (i * i * 7 + corners) % 11));
        if (corners % 2 == 0) std::ranges::reverse(loops[0]);
        for (int hole = 0; hole < corners % 10; ++hole) {
            const Vec2 at = Vec2(glm::ivec2(hole % 3, hole / 3)) * 2.0 - 2.5;
            loops.push_back({at, at + Vec2(1, 0), at + Vec2(1, 1), at + Vec2(0, 1)});
        }
        geometry::Loop all;
        for (const geometry::Loop& loop : loops) all.insert(all.end(), loop.begin(), loop.end());
        double area = 0;
        for (const auto& [a, b, c] : geometry::fill_polygon(loops))
            area += std::abs(geometry::signed_area({all[a], all[b], all[c]}));
        EXPECT_NEAR(area, std::abs(geometry::signed_area(loops[0])) - corners % 10, 1e-9) << corners;
    }
}

TEST_F(Shapes, TextIsSolidStandsOnItsLineAndHasItsHoles) {
    const std::vector<double> n =
        numbers_in(printed("TEXT new: t text= 'H' size= 2 depth= 0.5; print(t.bounds, t.volume);"));
    EXPECT_NEAR(n.at(0), -n.at(1), 0.01);
    EXPECT_EQ(n.at(2), 0);
    EXPECT_NEAR(n.at(3), 1.45, 0.05);
    EXPECT_EQ(n.at(5), 0.25);
    EXPECT_GT(n.at(6), 0.2);
    const Image ring =
        seen("ACTOR new: a modeler= [TEXT new! text= 'O' size= 2] color= 'red' position= (0, -0.72, 0);");
    EXPECT_EQ(middle_of(ring), black);
    EXPECT_GT(Patch(ring, red, 90).count, 300);
}

TEST_F(Shapes, MistakesNameTheShape) {
    for (const auto& [shape, message] : std::vector<std::pair<std::string, std::string>>{
             {"MESH new: m points= ((0, 0), (1, 0), (0, 1)) faces= ((0, 1, 3),)", "has no point 3"},
             {"PATCH new: m basis= 'bezier' points= map(range(5), |y| map(range(4), |x| (x, y)))",
              "takes 4, 7, 10"},
             {"NURBS new: m u_degree= 1 u_knots= (0, 1) points= (((0, 0), (1, 0)), ((0, 1), (1, 1)))",
              "need 4 knots"},
             {"UNION new: m of= ([BOX new!], [CYLINDER new! capped= false])", "is not closed"},
             {"POLYGON new: m points= ((0, 0), (1, 1), (1, 0), (0, 1))", "that cross"},
             {"EXTRUSION new: m outline= ((0, 0), (1, 0), (0, 1)) holes= ((2, 0), (3, 0), (2, 1))",
              "outside its outline"},
             {"UNION new: m of= ([BOX new!], [ACTOR new!])", "a PIECE places"},
             {"ASSEMBLY new: m of= [PIECE new! modeler= m]", "is made of itself"}}) {
        const Outcome outcome = shoot(shape + "; ACTOR new: a modeler= m; SCENE new: s start!;");
        EXPECT_THAT(outcome.messages, testing::AllOf(testing::StartsWith("test.osc:1:"), HasSubstr(message)));
    }
}

TEST_F(Shapes, AnAnimatedCutIsBlendedBetweenTicks) {
    const Outcome outcome = shoot(
        "PIECE new: knife modeler= [BOX new!] position= (1, 0, 0); ACTOR new: a color= 'red' modeler= "
        "[DIFFERENCE new! of= ([BOX new!], knife)];"
        "CAMERA new: c position= (0, 0, 10) orthographic= true view_angle= 11.42;"
        "SCENE new: s fps= 1 duration= 2 background= 'black' cues= [MOVE new! target= knife slot= "
        "'position.x' to= 0.5 duration= 1];"
        "EDITOR new: e fps= 1 cues= [CLIP new! scene= s speed= 0.5] start!;");
    ASSERT_GE(outcome.frames.size(), 3U) << outcome.messages;
    for (int frame = 0; frame < 3; ++frame)
        EXPECT_NEAR(Patch(outcome.frames[frame], red, 90).size().x, 32 - 8 * frame, 1);
}

TEST_F(Shapes, SkewAndMatrixMoveTheCorners) {
    EXPECT_EQ(
        printed(
            "ACTOR new: a modeler= [BOX new! size= 2] skew= (45, 0, 0); print(a.bounds);"
            "a skew= (0, 0, 0) position= (1, 0, 0) matrix= [MATRIX new! translate: (0, 0, 5) rotate_z: 90];"
            "print(round(a.world_position, 9), round(a.bounds, 9));"),
        "(-2, 2, -1, 1, -1, 1)\n(0, 1, 5) (-1, 1, 0, 2, 4, 6)");
}

TEST_F(Shapes, AMirroredActorIsLitAsBefore) {
    for (const char* renderer : {"RAYTRACER", "VTK"}) {
        overrides.renderer = renderer;
        const std::string capsule = "ACTOR new: a modeler= [CAPSULE new!] color= 'white'";
        EXPECT_LT(
            difference(middle_of(seen(capsule + " scale= (-1, 1, 1);")), middle_of(seen(capsule + ";"))), 4)
            << renderer;
    }
}

TEST_F(Shapes, TheDraftModelerIsDrawnAtDraftQualityOnly) {
    const std::string actor =
        "ACTOR new: a color= 'red' modeler= [BOX new!] draft_modeler= [BOX new! size= 0.5];";
    EXPECT_NEAR(Patch(seen(actor), red, 90).size().x, 32, 1);
    overrides.quality = Quality::draft;
    EXPECT_NEAR(Patch(seen(actor), red, 90).size().x, 16, 1);
}

TEST_F(Shapes, ATextureIsUprightInBothRenderersAndInTheKey) {
    const std::string script =
        "ACTOR new: a modeler= [BOX new! size= 2] material= [MATERIAL new! texture= 't.png'];";
    for (const auto& [renderer, name, color] :
         {std::tuple("RAYTRACER", "red", red), {"RAYTRACER", "lime", lime}, {"VTK", "red", red}}) {
        overrides.renderer = renderer;
        ASSERT_EQ(
            shell(fmt::format("ffmpeg -v error -y -f lavfi -i "
                              "color=blue:s=64x64,format=rgb24,drawbox=0:0:32:32:{}:fill -frames 1 t.png",
                              name))
                .status,
            0);
        const Patch corner(seen(script), color, 90);
        EXPECT_NEAR(corner.middle().x, 32, 1.5) << renderer;
        EXPECT_NEAR(corner.middle().y, 16, 1.5) << renderer;
    }
    write("t.png", "no picture");
    EXPECT_THAT(run(script).messages, testing::StartsWith("t.png: error: this is no PNG"));
}

TEST_F(Shapes, TheBlindsFollowTheirFourSlots) {
    const std::string film = read_file(source_path("scripts/blinds.osc"));
    const std::string blinds = film.substr(0, film.find("BLINDS new:"));
    const std::vector<double> lowest = numbers_in(
        printed(blinds + "BLINDS new: b slats= 9 spacing= 0.2; print(b.bounds[2]);"
                         "b slats= 4; print(b.bounds[2]); b extension= 0; print(b.bounds[2]); b extension= 1 "
                         "angle= 0; print(b.bounds[5]); b angle= 60; print(b.bounds[5]);"));
    EXPECT_THAT(lowest, testing::Pointwise(testing::DoubleNear(0.01), {-2.025, -1.025, -0.085, 0.12, 0.06}));
}

}  // namespace
}  // namespace oscar::test
