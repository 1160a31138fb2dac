#include <fmt/core.h>

#include "base/vector_targets.hpp"
#include "tests/support/both_ways.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

const std::string no_shadows =
    "SCENE new: s background= 'white' renderers= [RAYTRACER new! shadows= false] start!;";

class Sampling : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        uses_cache = false;
        std::string rows = "1728\nLattice=\"17 0 0 0 17 0 0 0 17\"\n";
        for (int i = 0; i < 1728; ++i) {
            const int layer = i / 144;
            rows += fmt::format("{} {} {} {}\n", "CON"[i * i % 7 % 3], 1.4 * (i % 12) + 0.2 * std::sin(i),
                                1.4 * (i / 12 % 12) + 0.2 * std::cos(3 * i), 1.4 * layer);
        }
        write("atoms.xyz", rows);
        std::string grid =
            "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 150 150 1\nORIGIN 0 "
            "0 0\nSPACING 1 1 1\n"
            "POINT_DATA 22500\nSCALARS wave float\nLOOKUP_TABLE default\n";
        for (int i = 0; i < 22500; ++i)
            grid += fmt::format("{}\n", std::sin(std::hypot(i % 150 - 75, i / 150 - 75) / 5));
        write("plate.vtk", grid);
    }

    const std::string rings = R"(
        for i in range(8) {
            ACTOR new! modeler= [TORUS new!] color= 'tomato' rotate_x: 40 * i position= (2 * cos(45 * i), 1, 2 * sin(45 * i));
        }
        ACTOR new: a modeler= [BOX new! size= (7, 0.1, 7)] color= 'lightgray';)";
    const std::string plate =
        "ACTOR new: a modeler= [FIELD new: f file= 'plate.vtk' color_by= 'wave' warp_by= 'wave' warp_scale= "
        "8];";
    const std::string atoms = "ACTOR new: a modeler= [PARTICLES new: p file= 'atoms.xyz' radius= 0.6];";
    const std::string sticks =
        "ACTOR new: a modeler= [PARTICLES new: p file= 'atoms.xyz' style= 'sticks' stick_radius= 0.05];";
};

/// The mean light of some of the pixels in each square of a larger picture.
Image mean_of(const Image& large, int side, const std::function<bool(int, int)>& is_taken) {
    Image small({large.size.width / side, large.size.height / side});
    for (int i = 0; i < small.size.width * small.size.height * 3; ++i) {
        const int x = i / 3 % small.size.width;
        const int y = i / 3 / small.size.width;
        double sum = 0;
        int count = 0;
        for (int j = 0; j < side * side; ++j) {
            if (!is_taken(j % side, j / side)) continue;
            sum += light_at(large, x * side + j % side, y * side + j / side, i % 3);
            ++count;
        }
        small.pixel(x, y)[i % 3] = static_cast<std::uint8_t>(std::lround(255 * linear_to_srgb(sum / count)));
    }
    return small;
}

double root_mean_square(const Image& a, const Image& b) {
    return std::sqrt(mean_over(
        a, [&](int x, int y) { return std::pow(difference(rgb_at(a, x, y), rgb_at(b, x, y)), 2); }));
}

/// A draft has one sample in the middle of each pixel, so larger drafts give any pattern of samples.
TEST_F(Sampling, StandardIsNoFartherFrom64SamplesThanFourSamplesAre) {
    const std::string checks =
        "FLOOR new!; ACTOR new! modeler= [SPHERE new!] position= (0, 1, 0) material= [MATERIAL new! preset= "
        "'chrome'];";
    for (const std::string& cast :
         {rings, atoms, sticks, plate, plate + "f color_bands= 7;",
          plate + "f edges= 'all' edge_radius= 0.05;",
          rings + "ACTOR new! modeler= [SPHERE new! radius= 2] opacity= 0.4;", checks}) {
        const auto drawn = [&](Quality quality, int times) {
            overrides = {.size = Size{120 * times, 80 * times}, .quality = quality};
            return still(cast + no_shadows);
        };
        const auto all = [](int, int) { return true; };
        const Image reference = mean_of(drawn(Quality::draft, 8), 8, all);
        const Image in_a_square = mean_of(drawn(Quality::draft, 2), 2, all);
        const Image as_opengl =
            mean_of(drawn(Quality::draft, 4), 4, [](int x, int y) { return x == std::array{1, 3, 0, 2}[y]; });
        const double error = root_mean_square(drawn(Quality::standard, 1), reference);
        EXPECT_LE(error, root_mean_square(in_a_square, reference)) << cast;
        EXPECT_LE(error, root_mean_square(as_opengl, reference)) << cast;
    }
}

/// Of the pixels, those that differ between the rasteriser's picture and that of rays alone.
double share_unlike_rays(const std::string& script, const std::string& scene = no_shadows) {
    const BothWays both = draw_both_ways(script + scene, Quality::draft);
    EXPECT_LT(Patch(both.traced, white, 0).count, 0.98 * 203 * 131) << script;
    return mean_over(both.traced, [&](int x, int y) {
        return difference(rgb_at(both.drawn, x, y), rgb_at(both.traced, x, y)) > 6;
    });
}

TEST_F(Sampling, TheRasteriserSeesWhatRaysSee) {
    const std::string twins =
        "ACTOR new! modeler= [BOX new!] color= 'red'; ACTOR new! modeler= [BOX new!] color= 'blue';";
    for (const std::string& cast :
         {rings, rings + "FLOOR new!;", twins + "ACTOR new: a modeler= [SPHERE new! radius= 0.6];", plate,
          atoms, sticks, atoms + "p style= 'ball_and_stick' radius= 0.4;",
          atoms + "a scale= (1, -0.3, 2) rotate_z: 30;", atoms + "p radius= 0.2 box= true;",
          plate + "a position= (1e7, 0, 0);"}) {
        for (const char* view :
             {"", "orthographic= true", "dolly: 2.5", "dolly: 8 view_angle= 140", "view_angle= 0.6"}) {
            const std::string script = cast + "CAMERA new: eye frame: a " + view + ";";
            EXPECT_LT(share_unlike_rays(script), 0.002) << script;
        }
    }
    // Ghosts that cross each other, in front of and behind what is solid.
    const std::string ghosts = R"(
        for i in range(5) {
            ACTOR new! modeler= [TORUS new!] color= ('red', 'blue', 'green')[i % 3] opacity= 0.2 + 0.15 * i rotate_x: 37 * i scale= 3 position= (0.4 * i, 1, 0);
        })";
    for (const char* more :
         {"", "ACTOR new! modeler= [SPHERE new! radius= 1] opacity= 0.5 all_layers= true;",
          "ACTOR new! modeler= [PARTICLES new! file= 'atoms.xyz' radius= 0.6] scale= 0.2 opacity= 0.3;"})
        EXPECT_LT(share_unlike_rays(rings + ghosts + more), 0.002) << more;
    for (const std::string& cast : {rings, atoms + "a position= (-8, -8, -12);"}) {
        for (const char* view : {"clipping_range= (5.5, 7)", "clipping_range= (5.5, 7) orthographic= true"}) {
            const std::string script =
                cast + "CAMERA new: eye position= (1, 2, 6) focal_point= (0, 1, 0) " + view + ";";
            EXPECT_LT(share_unlike_rays(script), 0.002) << script;
        }
    }
}

TEST_F(Sampling, NoSkippedRayWouldHaveHitAnything) {
    const std::string crowd = R"(
        for i in range(60) {
            ACTOR new! modeler= [BOX new!] scale= (0.1, 0.5, 0.2) rotate_z: 17 * i position= (sin(i), i / 30, cos(3 * i));
        })";
    for (const std::string& cast : {rings, rings + crowd,
                                    rings + "ACTOR new! modeler= [PARTICLES new! file= 'atoms.xyz'] scale= "
                                            "(0.1, -0.05, 0.1) rotate_x: 170;"}) {
        for (const std::string lamp : {"POINT_LIGHT new! position= (-4, 8, 4) size= 2;",
                                       "LIGHT new! position= (-1, 2, 1) angle= 50;"}) {
            const std::string lit = cast + "FLOOR new!;" + lamp;
            EXPECT_LT(share_unlike_rays(lit, on_white), 0.002) << lit;
            EXPECT_GT(mean_difference(still(lit + on_white), still(lit + no_shadows)), 0.5) << lit;
        }
    }
}

TEST_F(Sampling, AFineMeshHasNoCracks) {
    overrides.size = Size{400, 300};
    const Image image = still(plate +
                              "f color_by= nil; a color= 'black'; CAMERA new! position= (70, 72, 160) "
                              "focal_point= (75, 75, 0);" +
                              unlit + no_shadows);
    EXPECT_EQ(Patch(image, black, 0).count, 400 * 300);
}

TEST_F(Sampling, ThousandsOfCopiesOfALargeModelAreLeftToRays) {
    const std::string ball =
        "CAMERA new! position= (0, 0, 3) focal_point= (0, 0, 0);"
        "ACTOR new! modeler= [BOX new! size= (9, 9, 0.1)] position= (0, 0, -1);" +
        rings;
    const std::string hidden =
        "TORUS new: ring; for i in range(2000) { ACTOR new! modeler= ring position= (0, 0, -3 - i / 100); }";
    // Rays find edges in another way, which tells them apart.
    const BothWays few =
        draw_both_ways(ball + "CAMERA new! position= (0, 1, 9);" + no_shadows, Quality::standard);
    const BothWays many =
        draw_both_ways(ball + hidden + "CAMERA new! position= (0, 1, 9);" + no_shadows, Quality::standard);
    EXPECT_FALSE(few.drawn == few.traced);
    EXPECT_TRUE(many.drawn == many.traced);
    EXPECT_LT(mean_difference(still(ball + hidden + no_shadows), still(ball + no_shadows)), 0.2);
}

TEST_F(Sampling, EveryInstructionSetDrawsTheSame) {
    write("a.osc", rings + "ACTOR new! modeler= [PARTICLES new! file= 'atoms.xyz'] scale= 0.2;" + on_white);
    const std::string command = " oscar still a.osc --quiet --size 200x150 -o ";
    ASSERT_EQ(shell(command + "own.png").status, 0);
    for (const std::string& target : vector_targets()) {
        ASSERT_EQ(shell("OSCAR_VECTORS=" + target + command + "other.png").status, 0);
        EXPECT_LT(mean_difference(decode("own.png").at(0), decode("other.png").at(0)), 0.1) << target;
    }
}

}  // namespace
}  // namespace oscar::test
