#include <cmath>
#include <numbers>

#include "tests/support/rendering.hpp"
#include "tests/support/sample_files.hpp"

namespace oscar::test {
namespace {

struct Way {
    const char* name;
    const char* renderer;
    Quality quality;
};

class Blur : public Rendering, public testing::WithParamInterface<Way> {
protected:
    /// The second frame of a film at one a second, in which what is black is a silhouette.
    Image at_one_second(const std::string& cast, const std::string& cues = "") {
        overrides.quality = GetParam().quality;
        return frame(unlit + "SCENE new: s fps= 1 duration= 2 background= 'white' renderers= [" +
                         GetParam().renderer + " new! " +
                         (GetParam().quality == Quality::final ? "noise= 0 samples= 64" : "shadows= false") +
                         "];" + cast + "s " + cues + " start!;",
                     1);
    }
};

/// It shows 12 by 8, at 8 pixels a unit, and its shutter is open for half a second.
const std::string eye = "CAMERA new: eye position= (0, 0, 4) view_angle= 90 orthographic= true shutter= 0.5;";

/// The mean and the variance of x over the silhouette, in pixels from the middle.
Vec2 spread_of(const Image& image) {
    const auto moment = [&](int power) {
        return mean_over(image, [&](int x, int y) {
            return coverage(image, x, y) * std::pow(x + 0.5 - image.size.width / 2.0, power);
        });
    };
    const double mean = moment(1) / moment(0);
    return {mean, moment(2) / moment(0) - mean * mean};
}

/// A streak of length L adds L squared over 12 to the variance of what draws it.
void expect_streak(const Image& image, double own_variance, double from, double to) {
    const Vec2 spread = spread_of(image);
    EXPECT_NEAR(std::sqrt(12 * (spread.y - own_variance)), to - from, 0.03 * (to - from));
    EXPECT_NEAR(spread.x, (from + to) / 2, 0.5);
}

const std::string box = "ACTOR new: box modeler= [BOX new! size= 2] color= 'black';";
constexpr double box_variance = 16 * 16 / 12.0;

TEST_P(Blur, AStreakIsAsLongAsSpeedTimesShutter) {
    expect_streak(at_one_second(eye + box + "box position.x~ 8 * s.time - 6;"), box_variance, -16, 16);
    expect_streak(at_one_second(eye + box + "box position.x~ 8 * s.time - 6; eye shutter= 0.25;"),
                  box_variance, 0, 16);
}

TEST_P(Blur, SlowMotionShortensAStreak) {
    overrides.quality = GetParam().quality;
    overrides.renderer = GetParam().renderer;
    const Image image =
        frame(unlit + eye + box +
                  "box position.x~ 8 * s.time - 6; SCENE new: s fps= 1 duration= 2 background= 'white';"
                  "EDITOR new! cues= [CLIP new! scene= s speed= 0.5] start!;",
              2, usual_notes());
    expect_streak(image, box_variance, 0, 16);
}

TEST_P(Blur, AMovingCameraStreaksWhatStandsStill) {
    expect_streak(at_one_second(eye + box + "eye position.x~ 4 - 6 * s.time focal_point.x~ 4 - 6 * s.time;"),
                  box_variance, -8, 16);
}

TEST_P(Blur, ParticlesStreak) {
    write("run.dump", dump_step(0, {"1 1 1 0 0"}) + dump_step(1, {"1 1 5 0 0"}));
    expect_streak(at_one_second(eye + "PARTICLES new: p file= 'run.dump' radius= 1; ACTOR new! modeler= p "
                                      "color= 'black' position.x= -4;",
                                "cues= [PLAY new! liaison= p speed= 1]"),
                  8 * 8 / 4.0, -8, 8);
}

TEST_P(Blur, ADeformingMeshStreaks) {
    write("sheet.vtp", square_vtp("0 0 0 0", 1));
    // The sheet is seen at a slant, so that its lift is a move to the right.
    expect_streak(at_one_second(eye + "ACTOR new! color= 'black' rotate_y: 30 modeler= [FIELD new! file= "
                                      "'sheet.vtp' warp_by= 'shift' warp_scale~ 8 * s.time - 6];"),
                  box_variance * 0.75, -8, 8);
}

TEST_P(Blur, AWheelThatTurnsFarInOneFrameSweepsItsWholeArc) {
    // A frame is 540 degrees, and the shutter 270: from pointing down, on through right and up, to left.
    const Image image = at_one_second(
        eye +
        "ACTOR new: hub orientation.z~ 540 * s.time;"
        "ACTOR new! parent= hub modeler= [SPHERE new! radius= 0.8] color= 'black' position.x= 3;");
    const auto at_angle = [&](double degrees) {
        const Vec2 place =
            Vec2(48, 32) + 24.0 * Vec2(std::cos(glm::radians(degrees)), -std::sin(glm::radians(degrees)));
        return mean_over(image,
                         [&](int x, int y) {
                             return glm::distance(place, Vec2(x, y) + 0.5) < 3 ? coverage(image, x, y) : 0;
                         }) *
               96 * 64 / (9 * std::numbers::pi);
    };
    for (const double degrees : {-45, 0, 45, 90, 135})
        EXPECT_NEAR(at_angle(degrees), 30.0 / 270, 0.03) << degrees;
    EXPECT_EQ(at_angle(225), 0);
    EXPECT_EQ(middle_of(image), white);
}

TEST_P(Blur, TheCircleOfBlurMatchesTheThinLensFormula) {
    for (const double depth : {2.5, 10.0}) {
        const double radius = depth / 20;
        const Image image = at_one_second(
            "CAMERA new! position= (0, 0, 0) focal_point= (0, 0, -1) aperture= 0.6 focus= 4;"
            "ACTOR new! color= 'black' modeler= [SPHERE new! radius= " +
            std::to_string(radius) + "] position.z= -" + std::to_string(depth) + ";");
        const double pixels = 32 / std::tan(glm::radians(15.0));  // for each unit, at a depth of 1
        const double diameter = 0.6 * std::abs(depth - 4) / (depth * 4) * pixels;
        // The variances of two discs add, and each is a quarter of its radius squared.
        const double measured = 4 * std::sqrt(spread_of(image).y - std::pow(pixels / 20, 2) / 4);
        EXPECT_NEAR(measured, diameter, 0.05 * diameter) << depth;
    }
}

TEST_P(Blur, FocusFollowsAnActor) {
    const std::string cast =
        "ACTOR new: ball color= 'black' modeler= [SPHERE new! radius= 0.3] position.z~ 5 * s.time;"
        "CAMERA new: eye position= (0, 0, 8);";
    const Image sharp = at_one_second(cast);
    EXPECT_LT(mean_difference(at_one_second(cast + "eye aperture= 0.5 focus= ball;"), sharp), 1);
    EXPECT_GT(mean_difference(at_one_second(cast + "eye aperture= 0.5;"), sharp), 5);
}

INSTANTIATE_TEST_SUITE_P(InEach, Blur,
                         testing::Values(Way{"standard", "RAYTRACER", Quality::standard},
                                         Way{"final", "RAYTRACER", Quality::final},
                                         Way{"vtk", "VTK", Quality::standard}),
                         [](const auto& one) { return one.param.name; });

}  // namespace
}  // namespace oscar::test
