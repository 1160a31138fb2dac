// Holds outlines to the lines that geometry says are there. Things glow white, so all that shows is ink.
#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>

#include <numbers>

#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

class Outlines : public Rendering {
protected:
    /// Lines are 2 pixels wide. Unless `camera` says otherwise, a unit is 60 pixels.
    Image inked(const std::string& cast, const std::string& camera = "orthographic= true") {
        overrides.size = Size{240, 240};
        uses_cache = false;
        return still(
            "function put(shape) { return [ACTOR new! modeler= shape color= 'white' material= 'glow']; }" +
            cast + "CAMERA new! position= (0, 0, 2) focal_point= (0, 0, 0) view_angle= 90 " + camera +
            "; SCENE new! background= 'white' renderers= [RAYTRACER new! shadows= false outline= 6 "
            "outline_color= 'black'] start!;");
    }

    /// The length of all lines, in pixels.
    static double length_in(const Image& image) {
        return mean_over(image, [&](int x, int y) { return coverage(image, x, y); }) * 240 * 240 / 2;
    }
};

TEST_F(Outlines, ACircleIsEvenAllRoundAndLiesOnTheRim) {
    write("one.xyz", "1\n\nC 0.013 -0.007 0\n");
    const Image image = inked("put([PARTICLES new! file= 'one.xyz' radius= 1.5]);");
    const Vec2 centre = Vec2(0.013, 0.007) * 60.0 + 120.0;
    double worst = 0;
    mean_over(image, [&](int x, int y) {
        const double expected =
            std::clamp(1.5 - std::abs(glm::distance(Vec2(x, y) + 0.5, centre) - 90), 0.0, 1.0);
        return worst = std::max(worst, std::abs(coverage(image, x, y) - expected));
    });
    EXPECT_LT(worst, 0.3);
    EXPECT_NEAR(length_in(image), 180 * std::numbers::pi, 6);
}

TEST_F(Outlines, ABoxHasItsNineEdgesHoweverItIsTurned) {
    for (const std::string renderer : {"RAYTRACER", "VTK"}) {
        for (const Vec3& angles : {Vec3(25, 33, 1), Vec3(-40, 61, 17), Vec3(12, 8, 44)}) {
            overrides.renderer = renderer;
            const Mat3 axes = glm::mat3_cast(rotation_from_angles(angles));
            double expected = 0;
            for (int axis = 0; axis < 3; ++axis) expected += 3 * 120 * glm::length(Vec2(axes[axis]));
            const Image image = inked(fmt::format("[put([BOX new! size= 2]) orientation= ({}, {}, {})];",
                                                  angles.x, angles.y, angles.z));
            EXPECT_NEAR(length_in(image), expected, 0.03 * expected) << renderer << angles.x;
        }
    }
}

TEST_F(Outlines, ALineMovesSteadilyAndKeepsItsWidth) {
    for (int step = 0; step < 5; ++step) {
        const double shift = 0.13 * step;
        const Image image = inked(
            fmt::format("[put([BOX new! size= (9, 4, 1)]) position.y= {} rotate_z: 2];", -2 + shift / 60));
        for (int x = 20; x < 220; ++x) {
            double ink = 0;
            double moment = 0;
            for (int y = 100; y < 140; ++y) {
                ink += coverage(image, x, y);
                moment += coverage(image, x, y) * (y + 0.5);
            }
            const double angle = glm::radians(2.0);
            ASSERT_NEAR(ink, 2, 0.05) << x;
            ASSERT_NEAR(moment / ink, 240 - shift - 120 / std::cos(angle) - (x - 119.5) * std::tan(angle),
                        0.1)
                << x;
        }
    }
}

TEST_F(Outlines, SmoothAndSlantingSurfacesHaveNoneInside) {
    // A faceted ball has only its rim, and a plane only its horizon.
    EXPECT_NEAR(length_in(inked("put([SPHERE new! radius= 1.5]);")), 180 * std::numbers::pi, 8);
    const Image floor = inked("[put([BOX new! size= (9000, 1, 9000)]) position.y= -0.7];", "");
    EXPECT_NEAR(length_in(floor), 240, 12);
}

TEST_F(Outlines, ACrowdOfSmallAtomsIsOutlinedAsAWhole) {
    std::string atoms = "3600\n\n";
    for (int i = 0; i < 3600; ++i)
        atoms += fmt::format("C {} {} {}\n", 0.04 * (i % 60) - 1.2, 0.04 * std::floor(i / 60.0) - 1.2,
                             0.01 * (i * 7 % 11));
    write("crowd.xyz", atoms);
    const Image image = inked("put([PARTICLES new! file= 'crowd.xyz' radius= 0.035 style= 'spheres']);");
    EXPECT_NEAR(length_in(image), 4 * 145, 80);
    EXPECT_EQ(mean_over(image,
                        [&](int x, int y) {
                            return std::max(std::abs(x - 120), std::abs(y - 120)) < 64 &&
                                   coverage(image, x, y) > 0.02;
                        }),
              0);
}

TEST_F(Outlines, FadeWithWhatTheyOutlineAndShowThroughIt) {
    const std::string cast =
        "put([BOX new! size= (1, 1, 0.1)]); [put([BOX new! size= (3, 3, 0.1)]) position.z= 1 opacity= ";
    for (const double opacity : {0.2, 0.7, 1.0})
        EXPECT_NEAR(length_in(inked(cast + std::to_string(opacity) + "];")),
                    720 * opacity + 240 * (1 - opacity), 15);
}

TEST_F(Outlines, OfADenseThingShowThroughAFaintOne) {
    const Image image = inked(
        "[put([BOX new! size= (1, 1, 0.1)]) opacity= 0.9];"
        "[put([BOX new! size= (3, 3, 0.1)]) position.z= 1 opacity= 0.2];");
    EXPECT_NEAR(length_in(image), 720 * 0.2 + 240 * 0.9 * 0.8, 15);
}

TEST_F(Outlines, ALineDrawingHasNoneAtHangingNodes) {
    write("wall.obj",
          "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nv 2 1 0\nv 3 0 0\nv 3 1 0\nv 3 2 0\n"
          "f 1 2 3 4\nf 2 6 7 5\nf 5 7 8 3\n");
    write("wall.osc", "ACTOR new! modeler= [MODEL new! file= 'wall.obj'];" + on_white);
    ASSERT_EQ(shell("oscar still wall.osc --quiet -o wall.svg").status, 0);
    // The border has seven edges.
    EXPECT_EQ(shell("grep -o 'L[0-9]' wall.svg | wc -l").printed, "7\n");
}

TEST_F(Outlines, AreTheSameOnAnyNumberOfThreads) {
    const std::string cast =
        "[put([TORUS new!]) scale= 2 orientation= (70, 0, 20)]; [put([BOX new!]) rotate_y: 20];";
    const Image image = inked(cast);
    const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
    EXPECT_EQ(inked(cast).pixels, image.pixels);
    EXPECT_GT(length_in(image), 300);
}

}  // namespace
}  // namespace oscar::test
