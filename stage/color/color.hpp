#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"

namespace oscar {

/// sRGB, each channel from 0 to 1.
struct Color {
    Vec3 rgb{0};

    static Color from_hex(std::uint32_t rrggbb);
    static Color from_linear(const Vec3& light);
    /// `#rrggbb`, `#rgb` or a CSS name. Anything else is an error that names the nearest colour.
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
    std::uint32_t bands = 0;  ///< With 0 it is smooth.
    /// For values beyond the range. With nothing, the colours of its ends.
    std::optional<Color> below;
    std::optional<Color> above;
    Color missing{Vec3(0.5)};  ///< For NaN.

    /// Where a value lies, from 0 to 1 inside the range. A range of one value is the middle.
    double fraction_of(double value) const;
    /// Inside the range.
    Color at_fraction(double fraction) const;

    void fields(auto& visit) { visit(stops, range, is_logarithmic, bands, below, above, missing); }
};

std::optional<std::vector<Color>> color_map_named(const std::string& name);
std::vector<std::string> color_map_names();
/// So many colours that are easy to tell apart, for kinds of things.
std::vector<Color> distinct_colors(std::size_t count);

inline float brightness(const Vec3f& light) {
    return glm::dot(light, Vec3f(0.2126F, 0.7152F, 0.0722F));
}

}  // namespace oscar
