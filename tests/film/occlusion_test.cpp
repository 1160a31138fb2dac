#include <fmt/core.h>

#include "tests/support/both_ways.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

class Shading : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        uses_cache = false;
    }

    /// A cube of atoms that are 1 apart, each moved by up to `disorder`, of which `is_kept` chooses some.
    void write_atoms(int side, double disorder, const std::function<bool(const Vec3&)>& is_kept) {
        std::string rows;
        int count = 0;
        for (int i = 0; i < side * side * side; ++i) {
            const Vec3 at = Vec3(glm::ivec3(i % side, i / side % side, i / side / side)) - (side - 1) / 2.0 +
                            disorder * Vec3(std::sin(i), std::sin(2.3 * i), std::sin(5.1 * i));
            if (!is_kept(at)) continue;
            rows += fmt::format("C {} {} {} {}\n", at.x, at.y, at.z, at.x);
            ++count;
        }
        write("atoms.xyz", fmt::format("{}\nProperties=species:S:1:pos:R:3:heat:R:1\n{}", count, rows));
    }
};

const std::string furniture = R"(
    FLOOR new!;
    ACTOR new: table modeler= [BOX new! size= (3, 0.08, 2)] position= (0, 1, 0) color= 'tan';
    for x in (-1.4, 1.4) { for z in (-0.9, 0.9) { ACTOR new! modeler= [BOX new! size= (0.1, 1, 0.1)] position= (x, 0.5, z); } }
    ACTOR new: ring modeler= [TORUS new!] position= (-0.8, 2.2, 0.5) color= 'tomato' rotate_x: 30;
    ACTOR new! modeler= [SPHERE new! radius= 0.4] position= (2.3, 0.4, 0.8) color= 'steelblue';
    CAMERA new: eye position= (2, 3.5, 8) focal_point= (0, 1, 0);)";
const std::string flat_scene =
    "SCENE new: s background= 'white' renderers= [RAYTRACER new! shadows= false] start!;";

TEST_F(Shading, ShadowMapsAgreeWithRays) {
    for (const std::string change :
         {"", "eye orthographic= true;", "table opacity= 0.5; ring opacity= 0.7;",
          "LIGHT new! position= (-3, 2, -1);", "LIGHT new! position= (1, -2, 3);",
          "eye position= (0.3, 1.6, 3) focal_point= (0.25, 1.55, 2.7) view_angle= 70;",
          "eye focal_point= (-18, -21.5, -72);",
          "ACTOR new! modeler= [BOX new!] position= (-9, 9, 0); LIGHT new! position= (-1, 1, 0.2);"}) {
        const BothWays both = draw_both_ways(furniture + change + on_white, Quality::draft, {400, 240});
        const Image flat = draw_both_ways(furniture + change + flat_scene, Quality::draft, {400, 240}).drawn;
        EXPECT_LT(mean_difference(both.drawn, both.traced), 0.1 * mean_difference(flat, both.traced))
            << change;
        EXPECT_LT(mean_over(flat,
                            [&](int x, int y) {
                                return difference(rgb_at(both.drawn, x, y), rgb_at(both.traced, x, y)) > 25;
                            }),
                  0.005)
            << change;
    }
}

TEST_F(Shading, NothingConvexShadesItself) {
    overrides.size = Size{240, 160};
    for (const std::string shape : {"[BOX new! size= (3, 2, 0.01)]", "[BOX new!]", "[SPHERE new!]"}) {
        for (const int turn : {0, 25, 50, 75}) {
            const std::string cast = fmt::format(
                "ACTOR new! modeler= {} color= 'gray' rotate_x: {} rotate_y: {};"
                "CAMERA new! position= (0, 0, 4);",
                shape, -turn, turn / 2);
            EXPECT_LT(mean_difference(still(cast + on_white), still(cast + flat_scene)), 0.15) << cast;
        }
    }
}

/// From the middle of a well's floor, the sky's share is the squared sine of the opening's half angle.
TEST_F(Shading, AWellIsAsDarkAsItsOpeningIsSmall) {
    overrides.size = Size{300, 300};
    for (const double depth : {0.5, 1.0, 1.6}) {
        const Image image = still(
            unlit +
            fmt::format(
                "ACTOR new! color= 'white' rotate_x: 90 position= (0, 0, {1}) modeler= [DIFFERENCE new! of= "
                "([BOX new! size= (30, {0}, 30)], [CYLINDER new! radius= 1 height= 9])];"
                "ACTOR new! modeler= [BOX new! size= (30, 30, 1)] position= (0, 0, -0.5) color= 'white';"
                "CAMERA new! position= (0, 0, 22) orthographic= true; SCENE new! ambient= 1 start!;",
                depth, depth / 2));
        const double open = light_at(image, 150, 150) / light_at(image, 20, 20);
        EXPECT_NEAR((open - 0.15) / 0.85, 1 / (1 + depth * depth), 0.07) << depth;
    }
}

TEST_F(Shading, OcclusionAmongAtomsIsThatOfPaths) {
    write_atoms(9, 0.3,
                [](const Vec3& at) { return glm::length(at) < 4.5 && glm::distance(at, Vec3(1, 1, 4)) > 3; });
    overrides.size = Size{160, 160};
    const auto drawn = [&](const std::string& slots) {
        return still(unlit +
                     "ACTOR new! modeler= [PARTICLES new! file= 'atoms.xyz' radius= 0.8] color= 'white';"
                     "SCENE new! background= 'black' ambient= 1 renderers= [RAYTRACER new! " +
                     slots + "] start!;");
    };
    const Image flat = drawn("shadows= false");
    const Image standard = drawn("");
    const Image paths = drawn("quality= 'final' bounces= 0 samples= 64");
    const auto error_of = [&](const Image& image) {
        return mean_over(flat, [&](int x, int y) {
            return std::abs(light_at(image, x, y) - 0.15 * light_at(flat, x, y) -
                            0.85 * light_at(paths, x, y));
        });
    };
    EXPECT_LT(error_of(standard), 0.45 * error_of(flat));
}

TEST_F(Shading, APocketIsDarkUnderTheStudiosLights) {
    write_atoms(21, 0.3, [](const Vec3& at) {
        return glm::length(at) < 10 && (std::hypot(at.x, at.y) > 3.5 || at.z < 2);
    });
    overrides.size = Size{240, 240};
    const std::string cast =
        "ACTOR new! modeler= [PARTICLES new! file= 'atoms.xyz' radius= 0.9] color= 'white';"
        "CAMERA new! position= (0, 0, 45);";
    const Image shaded = still(cast + on_white);
    const Image flat = still(cast + flat_scene);
    const auto kept_round = [&](int middle) {
        const auto light = [&](const Image& image) {
            return mean_over(image, [&](int x, int y) {
                return std::hypot(x - middle, y - 120) < 14 ? light_at(image, x, y) : 0;
            });
        };
        return light(shaded) / light(flat);
    };
    EXPECT_LT(kept_round(120), 0.3);
    EXPECT_GT(kept_round(55), 0.65);
}

/// Moiré is a ripple in how much patches are darkened, each of which holds many atoms. Without shadows there
/// are only the patterns that a crystal really shows.
TEST_F(Shading, APerfectCrystalShowsNoMoire) {
    write_atoms(40, 0, [](const Vec3& at) { return at.z > 4; });
    for (const int height : {70, 90, 130, 175}) {
        overrides.size = Size{height, height};
        const std::string cast =
            "ACTOR new! modeler= [PARTICLES new! file= 'atoms.xyz' radius= 0.45] color= 'white';"
            "CAMERA new! position= (25, 15, 90) focal_point= (0, 0, 20) view_angle= 33;";
        const Image shaded = still(cast + "SCENE new! background= 'black' start!;");
        const Image flat =
            still(cast + "SCENE new! background= 'black' renderers= [RAYTRACER new! shadows= false] start!;");
        Range kept;
        for (int i = 0; i < 25; ++i) {
            const Vec2 middle = (Vec2(glm::ivec2(i % 5, i / 5)) * 0.11 + 0.28) * static_cast<double>(height);
            const auto light_round = [&](const Image& image) {
                double sum = 0;
                for (int j = 0; j < 13 * 13; ++j) {
                    const glm::ivec2 at = glm::ivec2(middle) + glm::ivec2(j % 13, j / 13) - 6;
                    sum +=
                        (7 - std::abs(j % 13 - 6)) * (7 - std::abs(j / 13 - 6)) * light_at(image, at.x, at.y);
                }
                return sum;
            };
            kept.add(light_round(shaded) / light_round(flat));
        }
        EXPECT_LT(kept.high - kept.low, 0.06) << height;
    }
}

/// What changes smoothly has no second difference from frame to frame.
TEST_F(Shading, ShadowsDoNotFlickerAsTheCameraTurns) {
    overrides.size = Size{400, 240};
    const auto flickering_share = [&](const std::string& shadows) {
        const Outcome outcome =
            shoot(furniture +
                  "SCENE new! cues= [ORBIT new! camera= eye angle= 1 duration= 0.125 ease= 'linear'] "
                  "renderers= [RAYTRACER new! shadows= " +
                  shadows + "] start!;");
        return mean_over(outcome.frames.at(2), [&](int x, int y) {
            const auto level = [&](int frame) { return rgb_at(outcome.frames[frame], x, y)[1]; };
            return std::abs(level(0) - 2 * level(1) + level(2)) > 6;
        });
    };
    EXPECT_LT(flickering_share("true"), flickering_share("false") + 0.003);
}

TEST_F(Shading, OnlyTheBackOfACloseUpFadesAndNeverAColourOfValues) {
    write_atoms(7, 0.2, [](const Vec3&) { return true; });
    overrides.size = Size{150, 100};
    const auto fading = [&](const std::string& more) {
        const std::string cast =
            "ACTOR new: a modeler= [PARTICLES new: p file= 'atoms.xyz' radius= 0.2];"
            "CAMERA new: eye position= (1, 0.5, 6);" +
            more;
        const Image cued = still(cast + on_white);
        const Image plain =
            still(cast + "SCENE new! background= 'white' renderers= [RAYTRACER new! depth_cue= 0] start!;");
        return mean_over(cued, [&](int x, int y) { return light_at(cued, x, y) - light_at(plain, x, y); });
    };
    EXPECT_GT(fading(""), 0.005);
    EXPECT_EQ(fading("eye position= (4, 2, 24);"), 0);
    EXPECT_EQ(fading("p color_by= 'heat';"), 0);
    EXPECT_EQ(fading("eye focal_point= (0, 0, -3.6) position= (0, 0, 4) view_angle= 20;"), 0);
}

}  // namespace
}  // namespace oscar::test
