#include <cmath>

#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

class PathTracing : public Rendering {
protected:
    PathTracing() { overrides.quality = Quality::final; }

    Image traced(const std::string& cast, const std::string& slots) const {
        return still(cast + "SCENE new! background= 'white' renderers= [RAYTRACER new! " + slots +
                     "] start!;");
    }
};

/// It fills the picture, and lets 0.7 of the light through.
const std::string black_ghost = unlit + R"(
    ACTOR new! modeler= [BOX new! size= (9, 9, 1)] color= 'black' opacity= 0.3; CAMERA new! position= (0, 0, 4);)";

TEST_F(PathTracing, NeighbouringPixelsErrInOppositeWays) {
    const Image image = traced(black_ghost, "samples= 16 denoise= false");
    // Of a block's 256 paths, the right number is stopped. With independent pixels, a third would be off by
    // more.
    for (int top = 0; top < 64; top += 4) {
        for (int left = 0; left < 96; left += 4) {
            double stopped = 0;
            for (int i = 0; i < 16; ++i)
                stopped += std::round(16 * coverage(image, left + i % 4, top + i / 4));
            EXPECT_NEAR(stopped, 0.3 * 256, 1.25) << left << ' ' << top;
        }
    }
}

TEST_F(PathTracing, EachDoublingOfThePathsIsStratified) {
    for (const int samples : {4, 16, 32, 64}) {
        const Image image =
            traced(black_ghost, "noise= 0 denoise= false samples= " + std::to_string(samples));
        const auto is_off = [&](int x, int y) {
            return std::abs(light_at(image, x, y) - 0.7) > 1.0 / samples + 0.004;
        };
        EXPECT_EQ(mean_over(image, is_off), 0) << samples;
    }
}

TEST_F(PathTracing, NoPathIsLostWhateverTheSizeAndTheCount) {
    const std::string furnace =
        "ENVIRONMENT new! intensity= 0.5; ACTOR new! modeler= [TORUS new!] color= 'white' material= "
        "[MATERIAL new! metal= 1 roughness= 0.5];";
    for (const auto& [size, samples] :
         {std::pair(Size{37, 23}, 1), {{37, 23}, 7}, {{19, 17}, 45}, {{5, 3}, 7000}}) {
        overrides.size = size;
        const Image image =
            still(furnace + "SCENE new! renderers= [RAYTRACER new! noise= 0 denoise= false samples= " +
                  std::to_string(samples) + "] start!;");
        EXPECT_LT(mean_over(image, [&](int x, int y) { return std::abs(light_at(image, x, y) - 0.5); }),
                  0.004)
            << samples;
    }
}

TEST_F(PathTracing, AGhostInAMirrorShowsOneLayer) {
    // The ghost is behind the camera, and its picture has edges, where only some paths of a packet meet it.
    const Image image = still(R"(
        ENVIRONMENT new! intensity= 0.5;
        ACTOR new! modeler= [BOX new! size= (20, 20, 1)] color= 'white' material= [MATERIAL new! metal= 1 roughness= 0];
        ACTOR new! modeler= [SPHERE new! radius= 2] color= 'black' opacity= 0.3 position= (0, 0, 8);
        CAMERA new! position= (0, 0, 4);
        SCENE new! renderers= [RAYTRACER new! noise= 0 samples= 64 denoise= false] start!;)");
    EXPECT_NEAR(light_at(image, 2, 2), 0.5, 0.01);
    EXPECT_NEAR(light_at(image, 48, 32), 0.35, 0.015);
    EXPECT_EQ(mean_over(image, [&](int x, int y) { return light_at(image, x, y) < 0.31; }), 0);
}

TEST_F(PathTracing, ActorsOutOfSightChangeNothingHoweverManyTheyAre) {
    const std::string cast = R"(
        FLOOR new!; CAMERA new! position= (1, 2, 6);
        ACTOR new! modeler= [TORUS new!] material= 'gold' position= (1, 0.5, 0) orientation= (30, 0, 20);
        ACTOR new! modeler= [BOX new!] color= 'teal' opacity= 0.6 position= (-1, 0.6, 1) orientation= (0, 25, 0);
        ACTOR new! modeler= [CONE new!] position= (-0.3, 0.5, -1) scale= (1, 2, 0.5);)";
    const std::string crowd =
        "for i in range(60) { ACTOR new! modeler= [BOX new! size= 5] position= (i, -20, 0); }";
    const std::string slots = "samples= 16 denoise= false";
    EXPECT_LT(mean_difference(traced(cast, slots), traced(cast + crowd, slots)), 0.02);
}

TEST_F(PathTracing, StoppingEarlyLeavesLessErrorThanTheNoiseAllowed) {
    const std::string cast =
        "FLOOR new!; ACTOR new! modeler= [TORUS new!] color= 'tomato' position= (0, 0.7, 0) orientation= "
        "(40, 0, 20);";
    const Image truth = traced(cast, "samples= 1024 noise= 0 denoise= false");
    for (const char* slots : {"noise= 0.01", "noise= 0.01 denoise= false"}) {
        const Image image = traced(cast, slots);
        const double squared = mean_over(image, [&](int x, int y) {
            return std::pow(rgb_at(image, x, y)[1] - rgb_at(truth, x, y)[1], 2);
        });
        EXPECT_LT(std::sqrt(squared), 0.01 * 255) << slots;
    }
}

}  // namespace
}  // namespace oscar::test
