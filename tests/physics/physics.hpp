#pragma once

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>

#include "tests/support/workspace.hpp"

namespace oscar::test {

inline constexpr double g = 9.81;
inline const std::array<std::string, 4> frame_rates{"10", "24", "60", "240"};

class Physics : public Workspace {
protected:
    /// The numbers that a script prints. `{}` would clash with its braces, so `$0`, `$1` stand for the
    /// values.
    std::vector<double> figures(std::string script, const std::vector<std::string>& values = {}) const {
        for (std::size_t at = script.find('$'); at != std::string::npos; at = script.find('$'))
            script.replace(at, 2, values.at(script[at + 1] - '0'));
        return numbers_in(printed(script));
    }
    static std::string text(double number) { return fmt::format("{}", number); }
};

MATCHER_P2(Within, share, expected, fmt::format("within {}% of {}", 100 * share, expected)) {
    return std::abs(arg - expected) <= share * std::abs(expected);
}

inline auto near(const std::vector<double>& expected, double tolerance) {
    return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

}  // namespace oscar::test
