#include "base/vector_targets.hpp"

#include <fmt/core.h>

#include <random>

#include "formats/text/plain_rows.hpp"
#include "recorder/pixels.hpp"
#include "recorder/yuv.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using VectorTargets = Workspace;

/// Opaque, and of a width that leaves a few pixels over after the widest vectors.
Image noise_image(unsigned seed) {
    std::mt19937 random(seed);
    Image image({166, 4});
    for (std::size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = i % 4 == 3 ? 255 : random();
    return image;
}

TEST_F(VectorTargets, TheEnvironmentChoosesOneAndAWrongNameIsRefused) {
    ASSERT_FALSE(vector_targets().empty());
    for (const std::string& target : vector_targets()) {
        EXPECT_THAT(shell("OSCAR_VECTORS=" + target + " oscar --version").printed,
                    testing::HasSubstr("Vectors: " + target + " (of "));
    }
    write("a.osc", "print(1);");
    const Outcome outcome = shell("OSCAR_VECTORS=MMX oscar a.osc");
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.messages, testing::StartsWith("oscar: error: OSCAR_VECTORS is `MMX`"));
}

TEST_F(VectorTargets, RowsOfDecimalsAreReadAsStrtodReadsThem) {
    std::mt19937 random(1);
    std::string text;
    std::vector<double> expected;
    for (int row = 0; row < 2000; ++row) {
        std::string word;
        for (std::size_t digits = 1 + random() % 17; digits > 0; --digits) word += '0' + random() % 10;
        if (row % 5 != 0) word.insert(random() % (word.size() + 1), ".");
        if (row % 3 == 0) word.insert(0, "-");
        expected.push_back(std::strtod(word.c_str(), nullptr));
        text += fmt::format("a{}{}\n", std::string(1 + random() % 3, ' '), word);
    }
    formats::PlainRows rows;
    EXPECT_FALSE(rows.split(text + "\u00e9 1\n", 2));
    // Without vectors there is no fast path.
    ASSERT_EQ(rows.split(text, 2), vector_target() != "SCALAR");
    if (rows.count() == 0) return;
    std::vector<double> numbers;
    ASSERT_TRUE(rows.read_numbers(1, numbers));
    EXPECT_EQ(numbers, expected);
}

TEST_F(VectorTargets, CompositingWeighsEachChannel) {
    const Image below = noise_image(1);
    const Image above = noise_image(2);
    Image both = below;
    recorder::composite_over(both, above, {0, 0}, 0.4);
    for (std::size_t i = 0; i < both.pixels.size(); ++i)
        ASSERT_NEAR(both.pixels[i], 0.4 * above.pixels[i] + 0.6 * below.pixels[i], 1) << i;
}

TEST_F(VectorTargets, LumaAndChromaAreThoseOfBt709) {
    const Image image = noise_image(3);
    const auto [width, height] = image.size;
    std::array<std::vector<std::uint8_t>, 3> planes;
    planes.fill(std::vector<std::uint8_t>(width * height));
    recorder::convert_to_yuv420(image,
                                std::array{planes[0].data(), planes[1].data(), planes[2].data()}.data(),
                                std::array{width, width, width}.data());
    for (int corner = 0; corner < width * height / 4; ++corner) {
        const int column = corner % (width / 2);
        const int row = corner / (width / 2);
        Vec2 chroma(128);
        for (int one = 0; one < 4; ++one) {
            const int x = 2 * column + one % 2;
            const int y = 2 * row + one / 2;
            const auto [r, g, b] = rgb_at(image, x, y);
            const double luma = 0.2126 * r + 0.7152 * g + 0.0722 * b;
            ASSERT_NEAR(planes[0][y * width + x], 16 + 219 * luma / 255, 0.51);
            chroma += Vec2((b - luma) / 1.8556, (r - luma) / 1.5748) * (224.0 / 255 / 4);
        }
        ASSERT_NEAR(planes[1][row * width + column], chroma[0], 0.51);
        ASSERT_NEAR(planes[2][row * width + column], chroma[1], 0.51);
    }
}

}  // namespace
}  // namespace oscar::test
