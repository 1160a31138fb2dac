#include "classes/cues/core/easing.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace oscar::classes {
namespace {

using std::numbers::pi;

/// Each hop is a parabola, half as long and a quarter as high as the one before.
double bounce(double t) {
    constexpr double fall = 1 / 2.75;
    if (t < fall) return (t / fall) * (t / fall);
    double landed = fall;
    double half_hop = fall / 2;
    while (t > landed + 2 * half_hop && half_hop > fall / 8) {
        landed += 2 * half_hop;
        half_hop /= 2;
    }
    return 1 - (t - landed) * (landed + 2 * half_hop - t) / (fall * fall);
}

struct Easing {
    const char* name;
    double (*curve)(double);
};

constexpr std::array<Easing, 10> easings{{
    {"linear", [](double t) { return t; }},
    {"smooth", [](double t) { return t * t * (3 - 2 * t); }},
    {"smoother", [](double t) { return t * t * t * (10 + t * (6 * t - 15)); }},
    {"in", [](double t) { return t * t; }},
    {"out", [](double t) { return t * (2 - t); }},
    {"in_out", [](double t) { return t < 0.5 ? 2 * t * t : 1 - 2 * (1 - t) * (1 - t); }},
    {"sine", [](double t) { return (1 - std::cos(pi * t)) / 2; }},
    {"back", [](double t) { return 1 + (t - 1) * (t - 1) * (2.70158 * (t - 1) + 1.70158); }},
    {"elastic", [](double t) { return 1 - std::exp2(-10 * t) * std::cos(t * 20 * pi / 3); }},
    {"bounce", bounce},
}};

}  // namespace

std::vector<std::string> names_of(Ease /*tag*/) {
    std::vector<std::string> names;
    names.reserve(easings.size());
    for (const Easing& easing : easings) names.emplace_back(easing.name);
    return names;
}

double eased(Ease ease, double fraction) {
    if (fraction <= 0) return 0;
    return fraction >= 1 ? 1 : easings.at(static_cast<std::size_t>(ease)).curve(fraction);
}

}  // namespace oscar::classes
