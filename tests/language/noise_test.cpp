#include "base/noise.hpp"

#include <cmath>

#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

TEST(Noise, EachIsBoundedCentredSmoothAndSeeded) {
    for (const auto noise : {perlin_noise, value_noise, gradient_value_noise, sparse_noise}) {
        constexpr int samples = 20000;
        RandomNumbers random;
        double sum = 0;
        double squares = 0;
        double with_other_seed = 0;
        double with_far_point = 0;
        for (int i = 0; i < samples; ++i) {
            Vec3 point =
                100.0 * Vec3{random.signed_fraction(), random.signed_fraction(), random.signed_fraction()};
            if (i % 4 == 0) point.x = std::round(point.x);  // on the wall of a cell, where a seam would be
            const double value = noise(point, 1);
            ASSERT_LE(std::abs(value), 1);
            const double before = noise(point - Vec3(1e-4, 0, 0), 1);
            const double after = noise(point + Vec3(1e-4, 0, 0), 1);
            ASSERT_NEAR(before - 2 * value + after, 0, 1e-6) << "a jump or a kink";
            sum += value;
            squares += value * value;
            with_other_seed += value * noise(point, 2);
            with_far_point += value * noise(point + Vec3(3, 0, 0), 1);
        }
        EXPECT_NEAR(sum / samples, 0, 0.01);
        EXPECT_GT(std::sqrt(squares / samples), 0.15);
        EXPECT_NEAR(with_other_seed / squares, 0, 0.03);
        EXPECT_NEAR(with_far_point / squares, 0, 0.03);
    }
    EXPECT_EQ(perlin_noise({3, -2, 0}, 5), 0);
    EXPECT_NE(gradient_value_noise({3, -2, 0}, 5), 0);
    EXPECT_EQ(value_noise({-0.0, 0, 0}, 5), value_noise({0, 0, 0}, 5));
}

TEST(RandomNumbers, AreSplitMix64) {
    EXPECT_EQ(RandomNumbers{0}.bits(), 0xE220A8397B1DCDAFU);
}

using Chance = Workspace;

TEST_F(Chance, DrawsHaveTheirMeanAndDeviation) {
    const auto figures = numbers_in(printed(
        "for draw in (|| random(2, 4), || random_normal(5, 3)) { let xs = map(range(20000), |i| draw());"
        "let mean = sum(xs) / 20000; print(mean, length(xs - mean) / sqrt(20000)); }"));
    EXPECT_THAT(figures, testing::Pointwise(testing::DoubleNear(0.05), {3.0, 2 / std::sqrt(12), 5.0, 3.0}));
}

}  // namespace
}  // namespace oscar::test
