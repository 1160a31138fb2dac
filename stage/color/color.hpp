#pragma once

// Colours, conversion between sRGB and linear light, and the colour maps that turn values into colours.

#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"

namespace oscar::inline stage {

/// sRGB, each channel from 0 to 1.
struct Color {
    Vec3 rgb{0};

    static Color from_hex(std::uint32_t rrggbb);
    static Color from_linear(const Vec3& light);
    /// Accepts `#rrggbb`, `#rgb` or a CSS name. Anything else is an error that names the nearest colour.
    static Color parse(const std::string& text);

    Vec3f linear() const;
    bool operator==(const Color&) const = default;
    void fields(auto& visit) { visit(rgb); }
};

double srgb_to_linear(double channel);
double linear_to_srgb(double channel);

/// The colour at `fraction` of the way through evenly spaced stops.
Color gradient_at(const std::vector<Color>& stops, double fraction);

/// Turns values into colours.
struct ColorMap {
    std::vector<Color> stops;
    Range range;  ///< The values at the first and last stop.
    bool is_logarithmic = false;
    std::uint32_t bands = 0;  ///< The number of discrete colours, or 0 for a smooth gradient.
    /// The colours of values outside the range. If unset, the end stops are used.
    std::optional<Color> below;
    std::optional<Color> above;
    Color missing{Vec3(0.5)};  ///< The colour of NaN.

    /// Normalises a value: from 0 to 1 inside the range. A range of zero width gives 0.5.
    double fraction_of(double value) const;
    /// The colour of a normalised value, which is clamped. `below` and `above` are ignored.
    Color at_fraction(double fraction) const;

    void fields(auto& visit) { visit(stops, range, is_logarithmic, bands, below, above, missing); }
};

std::optional<std::vector<Color>> color_map_named(const std::string& name);
std::vector<std::string> color_map_names();
/// A palette of `count` colours that are easy to tell apart, for categories.
std::vector<Color> distinct_colors(std::size_t count);

inline float luminance(const Vec3f& light) {
    return glm::dot(light, Vec3f(0.2126F, 0.7152F, 0.0722F));
}

}  // namespace oscar::inline stage
