#include <fmt/core.h>

#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Molecules : public Workspace {
protected:
    std::vector<double> numbers(const std::string& script) const { return numbers_in(printed(script)); }
    Image picture(const std::string& script) const {
        const Outcome outcome = shoot(script + "SCENE new: s background= 'black' start!;");
        EXPECT_EQ(outcome.messages, usual_notes()) << script;
        return outcome.frames.at(0);
    }
    static int lit_pixels(const Image& image) {
        int lit = 0;
        for (int i = 0; i < image.size.width * image.size.height; ++i)
            lit += difference(rgb_at(image, i % image.size.width, i / image.size.width), {}) > 20 ? 1 : 0;
        return lit;
    }

    const std::string protein =
        "PARTICLES new: p file= '" + source_path("scripts/data/protein.pdb.gz") + "' step= -1";
};

std::string in_box(const std::string& lattice, const std::vector<std::string>& rows) {
    std::string text =
        fmt::format("{}\nLattice=\"{}\" Properties=species:S:1:pos:R:3\n", rows.size(), lattice);
    for (const std::string& row : rows) text += row + "\n";
    return text;
}

const std::string cube = "10 0 0 0 10 0 0 0 10";

TEST_F(Molecules, AtomsPassThroughTiltedAndChangingWallsInAnyOrder) {
    write("tilted.xyz", in_box("10 0 0 4 10 0 0 0 10", {"Ar 6.96 9.9 5"}) +
                            in_box("10 0 0 4 10 0 0 0 10", {"Ar 3.04 0.1 5"}));
    EXPECT_THAT(
        numbers(
            "PARTICLES new: p file= 'tilted.xyz'; for t in (0.75, 0.25) { p time= t; print([p point: 1]); }"),
        Pointwise(DoubleNear(1e-4), {3.02, 0.05, 5.0, 6.98, 9.95, 5.0}));
    write("growing.xyz", in_box(cube, {"Ar 9.9 5 5"}) + in_box("12 0 0 0 10 0 0 0 10", {"Ar 0.12 5 5"}));
    const auto seen = numbers(
        "PARTICLES new: p file= 'growing.xyz'; for t in (0.75, 0.25) { p time= t; print([p point: 1].x, "
        "p.cell[0]); }");
    EXPECT_THAT(seen, Pointwise(DoubleNear(0.02), {0.06, 11.5, 10.45, 10.5}));
}

TEST_F(Molecules, ABoxThatFlipsDoesNotShearBack) {
    write("sheared.xyz", in_box("10 0 0 4.9 10 0 0 0 10", {"Ar 12 9 5"}) +
                             in_box("10 0 0 -4.9 10 0 0 0 10", {"Ar 2.2 9 5"}));
    EXPECT_THAT(numbers("PARTICLES new: p file= 'sheared.xyz'; for t in (0.25, 0.75) { p time= t; print([p "
                        "point: 1].x); }"),
                Pointwise(DoubleNear(1e-4), {12.05, 2.15}));
}

TEST_F(Molecules, XyzNamesMayBeAProteinsOrAtomicNumbers) {
    const auto elements = [&](const std::string& text) {
        write("atoms.xyz", text);
        return printed("print([PARTICLES new! file= 'atoms.xyz' values: 'element']);");
    };
    EXPECT_EQ(elements("3\n\nN 0 0 0\nCA 1.4 0 0\nC 2 1 0\n"), "(N, C, C)");
    EXPECT_EQ(elements("2\n\nCA 0 0 0\nO 2.4 0 0\n"), "(Ca, O)");
    EXPECT_EQ(elements("2\n\n8 0 0 0\n1 1 0 0\n"), "(O, H)");
}

TEST_F(Molecules, InterpolationCanBeTurnedOff) {
    write("run.xyz", "1\n\nC 0 0 0\n1\n\nC 4 0 0\n");
    EXPECT_EQ(printed("PARTICLES new: p file= 'run.xyz' time= 0.75; print([p point: 1].x); p interpolate= "
                      "false; print([p point: 1].x);"),
              "3\n0");
}

TEST_F(Molecules, OneMessageMakesMoleculesWholeAndCentred) {
    write("cut.xyz", in_box(cube, {"C 9.6 2 2", "O 0.8 2 2", "Ar 3 3 3"}));
    EXPECT_THAT(numbers("PARTICLES new: p file= 'cut.xyz' center_on= 'element C O'; print(p.points);"),
                Pointwise(DoubleNear(1e-4), {4.4, 5.0, 5.0, 5.6, 5.0, 5.0, 7.8, 6.0, 6.0}));
    EXPECT_THAT(numbers("PARTICLES new: p file= 'cut.xyz'; print([p distance: (1, 2)]);"),
                Pointwise(DoubleNear(1e-4), {1.2}));
}

TEST_F(Molecules, NoStickSpansTheBox) {
    write("cut.xyz", in_box(cube, {"C 9.6 5 5", "O 0.8 5 5"}));
    write("near.xyz", in_box(cube, {"C 4.4 5 5", "O 5.6 5 5"}));
    for (const char* renderer : {"RAYTRACER", "VTK"}) {
        overrides.renderer = renderer;
        const auto middle = [&](const std::string& file, double distance) {
            return picture(
                fmt::format("ACTOR new: a modeler= [PARTICLES new! file= '{}' style= 'ball_and_stick']; "
                            "CAMERA new: c position= (5, 5, {}) focal_point= (5, 5, 5);",
                            file, 5 + distance));
        };
        EXPECT_EQ(rgb_at(middle("cut.xyz", 20), 48, 32), Rgb()) << renderer;
        // Each half of a stick has the colour of its end.
        const Image bonded = middle("near.xyz", 3);
        const Rgb carbon = rgb_at(bonded, 44, 32);
        const Rgb oxygen = rgb_at(bonded, 52, 32);
        EXPECT_TRUE(carbon[1] > 60 && std::abs(carbon[0] - carbon[1]) < 20) << renderer;
        EXPECT_GT(oxygen[0], 2 * oxygen[1]) << renderer;
    }
}

TEST_F(Molecules, TheBoxAndScaledCoordinatesFollowEachStep) {
    const auto step = [](int time, int side) {
        return fmt::format(
            "ITEM: TIMESTEP\n{0}\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS pp pp pp\n-1 {1}\n0 10\n0 "
            "10\nITEM: ATOMS id xs ys zs\n1 0.5 0.5 0.5\n",
            time, side);
    };
    write("run.dump", step(0, 9) + step(1, 19));
    EXPECT_EQ(printed("PARTICLES new: p file= 'run.dump' box= true radius= 0 step= 1; print([p point: 1], "
                      "p.cell[0], p.cell_origin);"),
              "(9, 5, 5) 20 (-1, 0, 0)");
    const auto right_edge = [&](int number) {
        overrides.size = Size{600, 300};
        const Image image = picture(
            fmt::format("ACTOR new: a modeler= [PARTICLES new! file= 'run.dump' box= true box_color= 'white' "
                        "step= {}]; CAMERA new: c position= (9, 5, 40) focal_point= (9, 5, 5);",
                        number));
        int x = image.size.width - 1;
        while (x > 0 && difference(rgb_at(image, x, 110), {}) < 20) --x;
        return x;
    };
    EXPECT_NEAR(right_edge(0), 300, 2);
    EXPECT_NEAR(right_edge(1), 300 + 150 * (10.0 / 30) / std::tan(glm::radians(15.0)), 2);
}

TEST_F(Molecules, FittingTakesOutTurnsAndSmoothingJitter) {
    write("run.xyz", "3\n\nC 0 0 0\nN 1.4 0 0\nO 0 1.3 0\n3\n\nC 5 5 5\nN 5 6.4 5\nO 5 5 6.3\n");
    EXPECT_THAT(numbers("PARTICLES new: p file= 'run.xyz' fit= 'all' step= 1; print(p.points);"),
                Pointwise(DoubleNear(1e-4), {0.0, 0.0, 0.0, 1.4, 0.0, 0.0, 0.0, 1.3, 0.0}));
    write("jitter.xyz", "1\n\nC 0 0 0\n1\n\nC 4 0 0\n1\n\nC 0 0 0\n");
    EXPECT_EQ(printed("PARTICLES new: p file= 'jitter.xyz' smooth= 1 step= 1; print([p point: 1].x);"), "2");
}

TEST_F(Molecules, SelectionsPickByEachKindOfProperty) {
    write("small.pdb",
          "ATOM      1  N   ALA A   1       0.000   0.000   0.000  1.00 10.00           N\n"
          "ATOM      2  CA  ALA A   1       1.450   0.000   0.000  1.00 20.00           C\n"
          "ATOM      3  CB  ALA A   1       2.000   1.400   0.000  1.00 30.00           C\n"
          "ATOM      5  CA  GLY B   7       8.000   0.000   0.000  1.00 40.00           C\n"
          "HETATM    6  O   HOH B  20       9.000   2.000   0.000  1.00 50.00           O\n"
          "HETATM    9 CA    CA B  21      20.000   0.000   0.000  1.00 60.00          CA\n");
    const std::vector<std::pair<std::string, std::string>> cases{{"element C", "(2, 3, 5)"},
                                                                 {"name C*", "(2, 3, 5, 9)"},
                                                                 {"resname ALA and not backbone", "(3,)"},
                                                                 {"resid 7 to 20", "(5, 6)"},
                                                                 {"chain B and protein", "(5,)"},
                                                                 {"id 1 9", "(1, 9)"},
                                                                 {"b_factor >= 50", "(6, 9)"},
                                                                 {"water or ion", "(6, 9)"},
                                                                 {"within 2.5 of water", "(5, 6)"},
                                                                 {"same residue as x < 1", "(1, 2, 3)"}};
    for (const auto& [selection, ids] : cases)
        EXPECT_EQ(printed("PARTICLES new: p file= 'small.pdb' select= '" + selection + "'; print(p.ids);"),
                  ids)
            << selection;
    EXPECT_THAT(run("PARTICLES new: p file= 'small.pdb' select= 'protein and (name CA';").messages,
                HasSubstr("a `)` is wanted here"));
    EXPECT_THAT(run("PARTICLES new: p file= 'small.pdb' select= 'resnam ALA'; print(p.count);").messages,
                HasSubstr("did you mean `resname`?"));
}

TEST_F(Molecules, SeveralActorsShareOneTrajectoryAndABindingFollowsIt) {
    write("run.xyz", "2\n\nC 0 0 0\nAr 5 0 0\n2\n\nC 0 2 0\nAr 5 4 0\n");
    EXPECT_EQ(printed("PARTICLES new: p file= 'run.xyz'; PARTICLES new: gas of= p select= 'element Ar'; "
                      "CAMERA new: c focal_point~ gas.center; p time= 0.5; print(c.focal_point);"),
              "(5, 2, 0)");
}

TEST_F(Molecules, ElementsHaveTheirSizesAndFieldsCanGiveOthers) {
    write("run.xyz", "2\nProperties=species:S:1:pos:R:3:q:R:1\nH -3 0 0 9\nS 3 0 0 1\n");
    for (const char* renderer : {"RAYTRACER", "VTK"}) {
        overrides.renderer = renderer;
        const auto area = [&](const std::string& settings) {
            return static_cast<double>(
                lit_pixels(picture("ACTOR new: a modeler= [PARTICLES new! file= 'run.xyz' " + settings +
                                   "]; CAMERA new: c position= (0, 0, 60) view_angle= 8;")));
        };
        EXPECT_NEAR(std::sqrt(area("select= 'element S'") / area("select= 'element H'")), 1.8 / 1.2, 0.1)
            << renderer;
        const std::string sized = " size_by= 'q' radius_range= (1, 2)";
        EXPECT_NEAR(std::sqrt(area("select= 'element H'" + sized) / area("select= 'element S'" + sized)), 2,
                    0.15)
            << renderer;
    }
}

TEST_F(Molecules, ArrowsPointAlongTheirVectors) {
    write("run.csv", "id,x,y,z,vx,vy,vz\n1,0,0,0,2,0,0\n");
    const Image image = picture(
        "ACTOR new: a modeler= [PARTICLES new! file= 'run.csv' arrows= 'velocity' arrow_scale= 1 "
        "arrow_radius= 0.15 radius= 0.1]; CAMERA new: c position= (0, 0, 10);");
    EXPECT_NE(rgb_at(image, 48 + 18, 32), Rgb());
    EXPECT_EQ(rgb_at(image, 48 + 27, 32), Rgb());
    EXPECT_EQ(rgb_at(image, 48 - 10, 32), Rgb());
}

TEST_F(Molecules, SecondaryStructureIsFoundAndEachStyleCoversWhatItShould) {
    EXPECT_EQ(printed(protein + "; print([p count_of: 'name CA and helix and resid 24 to 34'], [p count_of: "
                                "'name CA and sheet and resid 3 to 7 12 to 16']);"),
              "11 10");
    overrides.size = Size{200, 200};
    const auto area = [&](const std::string& style) {
        return lit_pixels(picture(protein + " style= '" + style +
                                  "'; ACTOR new: a modeler= p; CAMERA new: c focal_point= p.center position= "
                                  "p.center + (0, 0, 110);"));
    };
    const int spheres = area("spheres");
    EXPECT_THAT(area("surface"), testing::AllOf(testing::Gt(spheres), testing::Lt(spheres * 5 / 4)));
    for (const char* style : {"sticks", "ball_and_stick", "cartoon"})
        EXPECT_THAT(area(style), testing::AllOf(testing::Gt(spheres / 5), testing::Lt(spheres * 3 / 4)))
            << style;
}

}  // namespace
}  // namespace oscar::test
