#include "renderers/volumes/transfer_table.hpp"

#include "renderers/common/color_table.hpp"
#include "renderers/common/scenery.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

constexpr int min_entries_in_range = 2048;

/// `stops` are (place, opacity).
double opacity_at(const std::vector<Vec2>& stops, double place) {
    const auto after = std::ranges::upper_bound(stops, place, {}, [](const Vec2& stop) { return stop.x; });
    if (after == stops.begin() || after == stops.end())
        return (after == stops.end() ? stops.back() : stops.front()).y;
    return std::lerp((after - 1)->y, after->y, (place - (after - 1)->x) / (after->x - (after - 1)->x));
}

/// The mean optical depth of a layer, for each entry.
std::vector<double> depths_of_entries(const std::vector<Vec2>& stops, int count) {
    constexpr int samples = 8;
    std::vector<double> depths(count);
    for (int i = 0; i < count; ++i) {
        double passed = 1;
        for (int j = 0; j < samples; ++j)
            passed *= 1 - std::min(opacity_at(stops, i + (j + 0.5) / samples), 0.9999);
        depths[i] = -std::log(passed) / samples;
    }
    // The foot of a ramp is made quite clear. It is often the value of all the empty space.
    for (const Vec2& stop : stops) {
        for (const double side : {-0.1, 0.1}) {
            double& depth = depths[std::clamp(static_cast<int>(stop.x + side), 0, count - 1)];
            if (stop.y == 0 && depth < 0.01) depth = 0;
        }
    }
    return depths;
}

}  // namespace

TransferTable::TransferTable(const Material& material) : visible_(far_away, -far_away) {
    const ColorMap& map = *material.color_map;
    const ColorTable colors(map);
    // The ends of the range and of its bands fall between entries.
    const int bands = std::max(static_cast<int>(map.bands), 1);
    const int in_range = (min_entries_in_range + bands - 1) / bands * bands;
    std::vector<Vec2> stops = material.transfer_function->opacities;
    Range spanned{0, 1.0 * in_range};
    for (Vec2& stop : stops) {
        const double fraction = map.fraction_of(stop.x);
        stop.x = std::isnan(fraction) ? 0 : std::clamp(fraction, -4.0, 5.0) * in_range;
        spanned.add(stop.x);
    }
    const double first = std::floor(spanned.low) - 1;
    for (Vec2& stop : stops) stop.x -= first;
    const auto count = static_cast<int>(std::ceil(spanned.high) + 1 - first);

    glm::dvec4 sum(0);
    for (const double depth : depths_of_entries(stops, count)) {
        const auto place = static_cast<float>(media_.size());
        const double extinction =
            std::min(depth * material.opacity / material.transfer_function->thickness, 1e28);
        const glm::vec4 own = glm::vec4(colors.at_fraction((first + place + 0.5) / in_range), 1) *
                              static_cast<float>(extinction);
        media_.push_back(own);
        integrals_.emplace_back(sum);
        sum += own;
        if (own.a > 0) visible_ = {std::min(visible_.x, place), place + 1};
    }
    if (media_.front().a > 0) visible_.x = -far_away;
    if (media_.back().a > 0) visible_.y = far_away;

    const bool has_width = map.range.high > map.range.low;
    const double margin = has_width ? ColorTable::tolerance * in_range : in_range / 2.0;
    is_logarithmic_ = map.is_logarithmic && has_width;
    const double width =
        is_logarithmic_ ? std::log(map.range.high / map.range.low) : map.range.high - map.range.low;
    entries_in_range_ = static_cast<float>(in_range);
    log_scale_ = is_logarithmic_ ? static_cast<float>(1 / map.range.low) : 1;
    origin_ = has_width ? static_cast<float>(map.range.low) : 0;
    scale_ = has_width ? static_cast<float>((in_range - 2 * margin) / width) : 0;
    offset_ = static_cast<float>(margin - first);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
