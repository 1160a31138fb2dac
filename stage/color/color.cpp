#include "stage/color/color.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "stage/color/color_tables.hpp"

namespace oscar::inline stage {

Color Color::from_linear(const Vec3& light) {
    return {{linear_to_srgb(light.r), linear_to_srgb(light.g), linear_to_srgb(light.b)}};
}

Color Color::from_hex(std::uint32_t rrggbb) {
    return {Vec3(rrggbb >> 16U, (rrggbb >> 8U) & 0xFFU, rrggbb & 0xFFU) / 255.0};
}

Color Color::parse(const std::string& text) {
    std::string name = lower_case(text);
    std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_'; });
    if (name.size() == 4 && name[0] == '#')
        name = {'#', name[1], name[1], name[2], name[2], name[3], name[3]};
    if (name.size() == 7 && name[0] == '#') {
        std::uint32_t code = 0;
        if (std::from_chars(&name[1], &name[7], code, 16).ptr == &name[7]) return from_hex(code);
    }
    if (const auto found = css_colors().find(name); found != css_colors().end())
        return from_hex(found->second);
    std::vector<std::string> names;
    for (const auto& [known, code] : css_colors()) names.push_back(known);
    const std::string hint = did_you_mean(name, names);
    throw Error(fmt::format("\"{:.40}\" is no colour", text))
        .hint(hint.empty() ? "a colour is a CSS name, \"#rrggbb\" or (r, g, b) from 0 to 1" : hint);
}

double srgb_to_linear(double channel) {
    return channel <= 0.04045 ? channel / 12.92 : std::pow((channel + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double channel) {
    return channel <= 0.0031308 ? channel * 12.92 : 1.055 * std::pow(channel, 1 / 2.4) - 0.055;
}

Vec3f Color::linear() const {
    return {srgb_to_linear(rgb.r), srgb_to_linear(rgb.g), srgb_to_linear(rgb.b)};
}

Color gradient_at(const std::vector<Color>& stops, double fraction) {
    const double along = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
    const auto below = static_cast<std::size_t>(along);
    if (below + 1 >= stops.size()) return stops.back();
    return {glm::mix(stops[below].rgb, stops[below + 1].rgb, along - static_cast<double>(below))};
}

double ColorMap::fraction_of(double value) const {
    if (!(range.high > range.low)) return std::isnan(value) ? value : 0.5;
    if (!is_logarithmic) return (value - range.low) / (range.high - range.low);
    return value <= 0 ? -infinity : std::log(value / range.low) / std::log(range.high / range.low);
}

Color ColorMap::at_fraction(double fraction) const {
    if (bands == 0) return gradient_at(stops, fraction);
    const double band = std::clamp(std::floor(fraction * bands), 0.0, bands - 1.0);
    return gradient_at(stops, bands > 1 ? band / (bands - 1) : 0.5);
}

std::optional<std::vector<Color>> color_map_named(const std::string& name) {
    const auto found = named_color_maps().find(lower_case(name));
    if (found == named_color_maps().end()) return std::nullopt;
    std::vector<Color> stops;
    for (const std::uint32_t code : found->second) stops.push_back(Color::from_hex(code));
    return stops;
}

std::vector<std::string> color_map_names() {
    std::vector<std::string> names;
    for (const auto& [name, stops] : named_color_maps()) names.push_back(name);
    return names;
}

std::vector<Color> distinct_colors(std::size_t count) {
    // Blue and orange come first: they differ for every kind of colour vision.
    constexpr std::array<std::uint32_t, 10> palette{0x3D85D1, 0xF2913D, 0x4DB380, 0xD9534F, 0x9673C9,
                                                    0xE8CB4A, 0x56C4D6, 0xE58FBF, 0x99704D, 0x9AA3AD};
    std::vector<Color> colors;
    for (std::size_t i = 0; i < count; ++i) {
        // Later rounds are darker, so that no two categories share a colour.
        const std::size_t round = i / palette.size();
        colors.push_back(
            {Color::from_hex(palette[i % palette.size()]).rgb / (1 + 0.45 * static_cast<double>(round))});
    }
    return colors;
}

}  // namespace oscar::inline stage
