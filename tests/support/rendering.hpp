#pragma once

// A fixture for tests that render a frame, and measurements of brightness and coverage.

#include "base/numbers.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {

/// With the only light off, a black object is a silhouette.
inline const std::string unlit = "LIGHT new: none off!;";
inline const std::string on_white = "SCENE new: s background= 'white' start!;";

/// A pixel's linear-light value, from 0 to 1.
inline double light_at(const Image& image, int x, int y, int channel = 0) {
    return srgb_to_linear(rgb_at(image, x, y)[channel] / 255.0);
}

/// How much of a white pixel something black covers.
inline double coverage(const Image& image, int x, int y) {
    return 1 - light_at(image, x, y);
}

/// The mean of `of(x, y)` over all pixels.
double mean_over(const Image& image, const auto& of) {
    double sum = 0;
    for (int y = 0; y < image.size.height; ++y) {
        for (int x = 0; x < image.size.width; ++x) sum += of(x, y);
    }
    return sum / (image.size.width * image.size.height);
}

/// The mean of each pixel's largest channel difference, in 8-bit levels.
inline double mean_difference(const Image& a, const Image& b) {
    return mean_over(a, [&](int x, int y) { return difference(rgb_at(a, x, y), rgb_at(b, x, y)); });
}

/// The intersection over union of two silhouettes.
inline double overlap(const Image& a, const Image& b) {
    return mean_over(a, [&](int x, int y) { return std::min(coverage(a, x, y), coverage(b, x, y)) > 0.5; }) /
           mean_over(a, [&](int x, int y) { return std::max(coverage(a, x, y), coverage(b, x, y)) > 0.5; });
}

class Rendering : public Workspace {
protected:
    Image still(const std::string& script, const testing::Matcher<std::string>& messages = "") const {
        return frame(script, 0, messages);
    }

    Image frame(const std::string& script, std::size_t number,
                const testing::Matcher<std::string>& messages = "") const {
        const Outcome outcome = shoot(script);
        EXPECT_THAT(outcome.messages, messages) << script;
        return outcome.frames.at(number);
    }
};

}  // namespace oscar::test
