// A video as a scene's backdrop: its time, its keys, its shadows, and its blur against thin-lens theory.

#include <fmt/core.h>

#include <filesystem>
#include <numbers>

#include "base/file.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

class Backdrop : public Rendering {
protected:
    static void make_video(const std::string& source) {
        ASSERT_EQ(
            shell("ffmpeg -v error -y -f lavfi -i '" + source + "' -pix_fmt bgr0 -c:v ffv1 v.mkv").messages,
            "");
    }
    /// Sixteen frames in two seconds. The red of each is 10 times its number.
    static void make_counter(int blue = 0) {
        make_video(fmt::format("color=s=96x64:d=2:r=8,format=gbrp,geq=r=N*10:g=100:b={}", blue));
    }
    std::vector<int> numbers_shown(const std::string& script) const {
        write("a.osc", script);
        EXPECT_EQ(shell("oscar a.osc --quiet --size 96x64 -o a.mkv").messages, "");
        std::vector<int> numbers;
        for (const Image& frame : decode("a.mkv")) numbers.push_back(rgb_at(frame, 2, 2)[0] / 10);
        return numbers;
    }

    const std::string scene =
        "ACTOR new! modeler= [BOX new!]; SCENE new: s fps= 2 background_image= 'v.mkv' ";
};

TEST_F(Backdrop, IsTheVideoPixelForPixel) {
    make_video("testsrc=s=96x80:d=1:r=2");
    ASSERT_EQ(shell("ffmpeg -v error -i v.mkv -vf crop=96:64 -c:v ffv1 cropped.mkv").messages, "");
    const Image truth = decode("cropped.mkv").at(1);
    for (const Quality quality : {Quality::draft, Quality::standard}) {
        overrides.quality = quality;
        EXPECT_TRUE(frame("SCENE new! fps= 2 duration= 1 background_image= 'v.mkv' start!;", 1) == truth);
    }
}

TEST_F(Backdrop, KeepsTheScenesTimeInSlowMotionAndStills) {
    make_counter();
    EXPECT_EQ(numbers_shown(scene + "duration= 3 start!;"), (std::vector{0, 4, 8, 12, 15, 15}));
    EXPECT_EQ(numbers_shown(scene + "duration= 2 background_time~ 1.5 - s.time / 2 start!;"),
              (std::vector{12, 10, 8, 6}));
    EXPECT_EQ(numbers_shown(scene + "duration= 2; EDITOR new! cues= [CLIP new! scene= s from= 0.5 to= 1 "
                                    "speed= 0.25] start!;"),
              (std::vector{4, 5, 6, 7}));
    write("a.osc", scene + "duration= 2 start!;");
    EXPECT_EQ(shell("oscar still a.osc --quiet --size 96x64 --at 0.9 -o a.png").messages, "");
    EXPECT_EQ(rgb_at(decode("a.png").at(0), 2, 2), (Rgb{70, 100, 0}));
}

TEST_F(Backdrop, IsKeptInATake) {
    make_counter();
    numbers_shown(scene + "duration= 2 take= [TAKE new! file= 'a.take'] start!;");
    std::filesystem::remove("v.mkv");
    EXPECT_EQ(numbers_shown("TAKE new: t file= 'a.take'; ACTOR new! modeler= t;"
                            "SCENE new! fps= 2 duration= 2 cues= [PLAY new! liaison= t speed= 0.5] start!;"),
              (std::vector{0, 2, 4, 6}));
}

TEST_F(Backdrop, ItsContentIsInTheCachesKeys) {
    const std::string script = scene + "duration= 1 start!;";
    make_counter();
    EXPECT_EQ(shoot(script).counts.rendered, 2);
    EXPECT_EQ(shoot(script).counts.rendered, 0);
    make_counter(200);
    EXPECT_EQ(rgb_at(frame(script, 1), 2, 2), (Rgb{40, 100, 200}));
}

TEST_F(Backdrop, ShadowsDimItAsTheyDimAWhiteBackground) {
    make_video("testsrc=s=96x64:d=1:r=2");
    const std::string cast =
        "FLOOR new! shadows_only= true; ACTOR new! modeler= [BOX new!] position= (0, 5, 0);"
        "LIGHT new! position= (0, 9, 0.1); CAMERA new! position= (0, 2, 3); SCENE new! ";
    const Image video = decode("v.mkv").at(0);
    const Image on_video = still(cast + "background_image= 'v.mkv' start!;", testing::_);
    const Image plain = still(cast + "background= 'white' start!;", testing::_);
    EXPECT_LT(light_at(plain, 48, 32), 0.4);
    EXPECT_LT(mean_over(video,
                        [&](int x, int y) {
                            return std::abs(light_at(on_video, x, y, 1) -
                                            light_at(video, x, y, 1) * light_at(plain, x, y));
                        }),
              0.004);
}

TEST_F(Backdrop, AnEdgeSpreadsOverTheCircleOfConfusion) {
    overrides.size = {160, 90};
    make_video("color=black:s=160x90:d=1:r=2,format=gbrp,drawbox=70:0:90:90:white:fill");
    const auto check = [&](double aperture, const std::string& place, double inverse_distance) {
        const Image image = still(
            fmt::format("CAMERA new! position= (0, 0, 5) view_angle= 40 focus= 2 aperture= {}; SCENE new! "
                        "background_image= 'v.mkv' {} start!;",
                        aperture, place));
        const double radius =
            aperture / 2 * std::abs(1.0 / 2 - inverse_distance) / std::tan(glm::radians(20.0)) * 45;
        for (int x = 0; x < 160; ++x) {
            // The share of a disc that lies beyond a chord.
            const double along = std::clamp((x + 0.5 - 70) / radius, -1.0, 1.0);
            EXPECT_NEAR(light_at(image, x, 45),
                        0.5 + (std::asin(along) + along * std::sqrt(1 - along * along)) / std::numbers::pi,
                        0.02)
                << aperture << place << " at " << x;
        }
    };
    check(0.2, "", 0);
    check(0.9, "", 0);
    check(0.5, "background_distance= 3", 1.0 / 3);
    check(0.5, "background_distance= 2.000001", 1 / 2.000001);
}

TEST_F(Backdrop, AFileThatIsNoVideoIsAnErrorWhereItIsNamed) {
    write("v.mkv", "not a video");
    EXPECT_THAT(run(scene + "start!;").messages, testing::AllOf(HasSubstr("error"), HasSubstr("v.mkv")));
    ASSERT_EQ(shell("ffmpeg -v error -y -f lavfi -i sine=d=1 v.mkv").status, 0);
    EXPECT_THAT(run(scene + "start!;").messages, HasSubstr("holds no picture"));
}

}  // namespace
}  // namespace oscar::test
