#include <oneapi/tbb/global_control.h>

#include <cmath>
#include <numbers>

#include "tests/support/rendering.hpp"
#include "tests/support/sample_files.hpp"

namespace oscar::test {
namespace {

using Light = Rendering;
constexpr std::array good_qualities{Quality::standard, Quality::final};

/// A white wall in the plane z = 0, of which the picture shows 12 by 8, at 8 pixels a unit.
const std::string wall = R"(
    ACTOR new: wall modeler= [BOX new! size= (40, 40, 1)] position= (0, 0, -0.5) color= 'white' material= 'matte';
    CAMERA new: eye position= (0.0625, -0.0625, 4) focal_point= (0.0625, -0.0625, 0) view_angle= 90 orthographic= true;)";
const std::string in_the_dark = "SCENE new: s background= 'black' ambient= 0 start!;";

TEST_F(Light, AWhiteObjectInAUniformWhiteEnvironmentDisappears) {
    for (const Quality quality : good_qualities) {
        overrides.quality = quality;
        for (const std::string finish :
             {"preset= 'plain'", "preset= 'matte'", "preset= 'plastic'", "metal= 1 roughness= 0",
              "metal= 1 roughness= 0.9", "glass= 1 roughness= 0", "opacity= 0.5"}) {
            // At half strength, so that too much light would show too.
            const Image image = still(
                "ENVIRONMENT new! intensity= 0.5; ACTOR new! modeler= [TORUS new!] color= 'white' "
                "material= [MATERIAL new! " +
                finish + "]; SCENE new! renderers= [RAYTRACER new! bounces= 64] start!;");
            EXPECT_NEAR(light_at(image, 0, 0), 0.5, 0.004);
            EXPECT_LT(mean_over(image,
                                [&](int x, int y) {
                                    return std::abs(light_at(image, x, y) - light_at(image, 0, 0));
                                }),
                      0.001)
                << finish;
            EXPECT_GE(Patch(image, rgb_at(image, 0, 0), 4).count, 96 * 64 - 6) << finish;
        }
    }
}

TEST_F(Light, OfAPointFallsOffByTheInverseSquare) {
    for (const Quality quality : good_qualities) {
        overrides.quality = quality;
        for (const double distance : {1.0, 2.0, 3.0}) {
            const Image image =
                still(wall + "POINT_LIGHT new! reach= 1 size= 0 intensity= 0.9 position= (0, 0, " +
                      std::to_string(distance) + ");" + in_the_dark);
            for (const int pixels : {0, 8, 16}) {
                const double slanted = std::hypot(distance, pixels / 8.0);
                const double expected = 0.9 * distance / std::pow(slanted, 3);
                EXPECT_NEAR(light_at(image, 47 + pixels, 31), expected, 0.02 * expected) << distance;
            }
        }
    }
}

TEST_F(Light, OfASpotEndsAtItsCone) {
    for (const Quality quality : good_qualities) {
        overrides.quality = quality;
        const Image image =
            still(wall + "SPOT_LIGHT new! position= (0, 0, 3) cone= 90 softness= 0 size= 0;" + in_the_dark);
        EXPECT_NEAR(light_at(image, 47, 31), 1, 0.01);
        EXPECT_NEAR(96 * 64 - Patch(image, black, 110).count, std::numbers::pi * 24 * 24, 40);
    }
}

TEST_F(Light, OfAnAreaIsThatOfItsSolidAngle) {
    overrides.quality = Quality::final;
    const Image image = still(wall + "AREA_LIGHT new! position= (0, 0, 1) size= 2;" + in_the_dark);
    // The form factor of a square of side 2, from 1 away on its axis, times pi over its area.
    const double expected = std::atan(std::sqrt(0.5)) * std::sqrt(0.5);
    EXPECT_NEAR(light_at(image, 47, 31), expected, 0.012);
}

TEST_F(Light, AWideLampGivesAShadowASoftEdge) {
    const auto half_lit = [&](const std::string& angle) {
        const Image image =
            still(wall +
                  "ACTOR new! modeler= [BOX new! size= (4, 40, 0.01)] position= (8.1, 0, 3.5);"
                  "LIGHT new! position= (2, 0, 1) intensity= sqrt(5) angle= " +
                  angle + ";" + in_the_dark);
        int count = 0;
        for (int x = 20; x < 56; ++x) count += static_cast<int>(std::abs(light_at(image, x, 31) - 0.5) < 0.4);
        return count;
    };
    for (const Quality quality : good_qualities) {
        overrides.quality = quality;
        EXPECT_LE(half_lit("0"), 1);
        EXPECT_NEAR(half_lit("8"), 13, 4);
    }
}

TEST_F(Light, WhatGlowsLightsItsNeighboursAtFinalQuality) {
    overrides.quality = Quality::final;
    const Image image =
        still(wall + unlit +
              "ACTOR new! modeler= [SPHERE new! radius= 1] position= (0, 0, 1.5) color= 'white' "
              "material= [MATERIAL new! preset= 'glow' emission= 2];" +
              in_the_dark);
    EXPECT_EQ(middle_of(image), white);
    // A sphere gives its radiance times the sine of its radius squared, times the cosine to its middle.
    EXPECT_NEAR(light_at(image, 47 + 16, 31), 2 / 6.25 * 0.6, 0.02);
}

/// A panorama of 16 by 8 that is red above the horizon and blue below it, each with the strength 0.5.
std::string two_tone_panorama() {
    std::string bytes = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\n";
    for (int row = 0; row < 8; ++row) {
        bytes += std::string("\2\2\0\x10", 4);
        for (const int level : {row < 4 ? 128 : 0, 0, row < 4 ? 0 : 128, 128})
            bytes += {'\x90', static_cast<char>(level)};
    }
    return bytes;
}

TEST_F(Light, APanoramaIsSeenAndLightsEachSideWithWhatFacesIt) {
    write("sky.hdr", two_tone_panorama());
    for (const Quality quality : good_qualities) {
        overrides.quality = quality;
        const Image image = still(
            "ENVIRONMENT new! file= 'sky.hdr'; ACTOR new! modeler= [BOX new!] color= 'white' material= "
            "'matte';"
            "CAMERA new! position= (0, 0, 2) view_angle= 100; SCENE new! start!;");
        EXPECT_LE(difference(rgb_at(image, 48, 0), {188, 0, 0}), 2);
        EXPECT_LE(difference(rgb_at(image, 48, 63), {0, 0, 188}), 2);
        EXPECT_LE(difference(middle_of(image), {137, 0, 137}), 4);
    }
}

TEST_F(Light, ADamagedPanoramaIsAnErrorThatNamesItsRow) {
    write("cut.hdr", two_tone_panorama().substr(0, two_tone_panorama().size() - 15));
    const Outcome outcome = run("ENVIRONMENT new! file= 'cut.hdr';");
    EXPECT_THAT(outcome.messages, HasSubstr("cut short, in row 7"));
    EXPECT_THAT(outcome.messages, HasSubstr("cut.hdr"));
}

TEST_F(Light, FogHidesHalfAtItsDistance) {
    for (const std::string renderer : {"RAYTRACER", "VTK"}) {
        for (const Quality quality : good_qualities) {
            overrides.quality = quality;
            const Image image = still(
                unlit +
                    "ACTOR new! modeler= [BOX new! size= 2] color= 'black'; CAMERA new! position= (0, 0, 7);"
                    "SCENE new! background= 'white' fog= 2 fog_start= 2 renderers= [" +
                    renderer + " new!] start!;",
                testing::_);
            EXPECT_NEAR(coverage(image, 48, 32), 0.25, 0.01) << renderer;
        }
    }
}

TEST_F(Light, AFloorCanShowOnlyShadowsOnATransparentBackground) {
    for (const Quality quality : good_qualities) {
        overrides.quality = quality;
        const Image image = still(
            "FLOOR new! shadows_only= true; ACTOR new! modeler= [SPHERE new! radius= 1] position= (-2, 2, 0);"
            "LIGHT new! position= (-1, 1, 0); CAMERA new! position= (0, 12, 0); SCENE new! background= "
            "'transparent' ambient= 0 start!;");
        EXPECT_EQ(middle_of(image), black);
        EXPECT_GT(image.pixel(48, 32)[3], 250);
        EXPECT_LT(image.pixel(85, 5)[3], 2);
    }
}

TEST_F(Light, APictureInTheBackgroundFillsTheFrameUnstretched) {
    ASSERT_EQ(shell("ffmpeg -v error -f lavfi -i 'color=red:40x40,format=rgb24,drawbox=0:0:40:10:blue:fill' "
                    "-frames 1 back.png")
                  .status,
              0);
    const Image image =
        still("ACTOR new! modeler= [BOX new!]; SCENE new! background_image= 'back.png' start!;");
    // The square is 96 high, so 16 of its 24 blue rows are cropped.
    EXPECT_LE(difference(rgb_at(image, 0, 5), blue), 4);
    EXPECT_LE(difference(rgb_at(image, 0, 10), red), 4);
}

TEST_F(Light, TransparencyIsTheSameInAnyOrder) {
    write("sheet.vtp", square_vtp("0 0 0 0"));
    const auto sheets = [&](const std::string& order) {
        return still(
            "FIELD new: f file= 'sheet.vtp'; for c in " + order +
                " { ACTOR new! modeler= f color= c opacity= 0.5 material= 'glow' "
                "orientation= (0, if c == 'red' then 30 else -30, 0); } CAMERA new! position= (0, 0, 6);" +
                unlit + in_the_dark,
            testing::_);
    };
    for (const char* renderer : {"RAYTRACER", "VTK"}) {
        overrides.renderer = renderer;
        const Image image = sheets("('red', 'blue')");
        EXPECT_LT(mean_difference(image, sheets("('blue', 'red')")), 0.1) << renderer;
        // They cross, so each is in front on one side.
        EXPECT_GT(rgb_at(image, 40, 32)[0], rgb_at(image, 40, 32)[2] + 40) << renderer;
        EXPECT_GT(rgb_at(image, 56, 32)[2], rgb_at(image, 56, 32)[0] + 40) << renderer;
    }
}

TEST_F(Light, OutlinesGoRoundThingsAndAlongCreases) {
    overrides.size = Size{180, 120};
    const Image image = still(
        "ACTOR new! modeler= [BOX new!] color= 'white' material= 'glow' rotate_y: 45; CAMERA new! position= "
        "(0, 0, 4);"
        "SCENE new! background= 'white' renderers= [RAYTRACER new! outline= 12 outline_color= 'black'] "
        "start!;");
    std::vector<double> lines;
    for (int x = 1; x < 180; ++x) {
        if (coverage(image, x, 60) <= 0.05) continue;
        if (coverage(image, x - 1, 60) <= 0.05) lines.push_back(0);
        lines.back() += coverage(image, x, 60);
    }
    EXPECT_THAT(lines, testing::AllOf(testing::SizeIs(3), testing::Each(testing::DoubleNear(2, 0.6))));
}

const std::string busy_scene = R"(
    FLOOR new! material= 'checker';
    ACTOR new: ball modeler= [SPHERE new!] material= 'glass' position= (0, 0.5, 1);
    ACTOR new! modeler= [TORUS new!] material= 'dented_metal' position= (1, 0.3, 0);
    ACTOR new! modeler= [BOX new!] material= 'marble' opacity= 0.8 position= (-1, 0.5, 0);
    CAMERA new: eye position= (0, 2, 5) aperture= 0.1 shutter= 0.2;
    SCENE new: s fps= 2 duration= 1 renderers= [RAYTRACER new! samples= 32];)";

TEST_F(Light, PicturesAreIdenticalWithOneThreadAndWithSeveral) {
    uses_cache = false;
    for (const Quality quality : {Quality::draft, Quality::standard, Quality::final}) {
        overrides.quality = quality;
        const auto with_threads = [&](std::size_t count) {
            const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, count);
            return frame(busy_scene + "ball position.x~ s.time; s start!;", 1);
        };
        EXPECT_TRUE(with_threads(1) == with_threads(4));
    }
}

TEST_F(Light, AStillSceneGivesIdenticalFrames) {
    uses_cache = false;
    for (const Quality quality : good_qualities) {
        overrides.quality = quality;

        // A box moves under the floor, so that each frame is really drawn.
        const Outcome outcome =
            shoot(busy_scene +
                  "eye shutter= 0; ACTOR new! modeler= [BOX new!] position~ (s.time, -9, 0); s start!;");
        ASSERT_EQ(outcome.counts.rendered, 2) << outcome.messages;
        EXPECT_TRUE(outcome.frames[0] == outcome.frames[1]);
    }
}

TEST_F(Light, InsideAClosedShapeFinalQualityIsLitAsStandardIs) {
    const std::string room =
        "ACTOR new! modeler= [BOX new! size= 10]; CAMERA new! position= (0, 0, 4);" + on_white;
    const Image preview = still(room);
    overrides.quality = Quality::final;
    EXPECT_LT(mean_difference(still(room, HasSubstr("the camera is shut in")), preview), 1);
}

TEST_F(Light, SeeThroughLayersLeaveLittleNoise) {
    overrides.quality = Quality::final;
    const Image image = still(unlit +
                              "ACTOR new! modeler= [BOX new! size= (9, 9, 1)] color= 'black' opacity= 0.3 "
                              "all_layers= true; "
                              "CAMERA new! position= (0, 0, 4);"
                              "SCENE new! background= 'white' renderers= [RAYTRACER new! samples= 32 noise= "
                              "0 denoise= false] start!;");
    // No pixel is off by as much as one path.
    EXPECT_EQ(
        mean_over(image, [&](int x, int y) { return std::abs(light_at(image, x, y) - 0.49) > 1.0 / 32; }), 0);
}

TEST_F(Light, ABrightGlowOutOfFocusKeepsItsLightAtFinalQuality) {
    overrides.quality = Quality::final;
    const Image image = still(
        unlit +
        "ACTOR new! modeler= [SPHERE new! radius= 0.1] color= 'white' material= [MATERIAL new! emission= 30];"
        "CAMERA new! position= (0, 0, 10) aperture= 0.5 focus= 2;"
        "SCENE new! background= 'black' renderers= [RAYTRACER new! noise= 0] start!;");
    const double radius = 0.01 * 32 / std::tan(glm::radians(15.0));
    const double expected = 30 * std::numbers::pi * radius * radius;
    EXPECT_NEAR(96 * 64 * mean_over(image, [&](int x, int y) { return light_at(image, x, y); }), expected,
                0.1 * expected);
}

TEST_F(Light, TheDenoiserAndMorePathsBringAPictureNearerTheTruth) {
    overrides.quality = Quality::final;
    const auto traced = [&](const std::string& slots) {
        return still(
            "FLOOR new!; ACTOR new! modeler= [BOX new!] material= 'checker' position= (0, 0.8, 0);"
            "SCENE new! renderers= [RAYTRACER new! " +
            slots + "] start!;");
    };
    const Image truth = traced("samples= 512 noise= 0 denoise= false");
    const double raw = mean_difference(traced("samples= 8 denoise= false"), truth);
    EXPECT_LT(mean_difference(traced("samples= 8"), truth), 0.7 * raw);
    EXPECT_LT(mean_difference(traced("denoise= false"), truth), 0.6 * raw);
}

}  // namespace
}  // namespace oscar::test
