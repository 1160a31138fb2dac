#include "geometry/store/kind_operations.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/numbers.hpp"
#include "geometry/meshes/flat_values.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "stage/data/field_kinds.hpp"

namespace oscar::geometry {

Geometry SetKindOp::apply(Geometry geometry) const {
    for (Field& one : geometry.common().fields) {
        if (one.info.name == field) set_kind(one, kind);
    }
    return geometry;
}

Geometry ColorKindsOp::apply(Geometry geometry) const {
    const Field shown = field_in(geometry.common(), field);
    std::vector<float> indexes = shown.map_categories([&](const std::string& category) {
        const auto found = std::ranges::find(categories, category);
        return found != categories.end() ? static_cast<float>(found - categories.begin()) : NAN;
    });
    if (shown.info.categories.empty()) {
        std::map<float, float> by_value;
        for (std::size_t i = 0; i < categories.size(); ++i) {
            if (const auto number = parse_number(categories[i])) by_value.emplace(*number, i);
        }
        for (std::size_t i = 0; i < indexes.size(); ++i) {
            const auto found = std::isnan(shown.values[i]) ? by_value.end() : by_value.find(shown.values[i]);
            if (found != by_value.end()) indexes[i] = found->second;
        }
    }
    show_values(geometry.common(), std::move(indexes), shown.info.on_cells, true);
    return geometry;
}

Geometry FlatValuesOp::apply(Geometry geometry) const {
    const std::vector<Field>& all = geometry.common().fields;
    if (!geometry.is<TriangleMesh>() || all.empty() || !all[0].info.is_discrete()) return geometry;
    return with_flat_values(std::move(geometry).as<TriangleMesh>());
}

Geometry PackColorsOp::apply(Geometry geometry) const {
    const Field colors = field_in(geometry.common(), field);
    const auto goes_above_one = [](const Range& range) { return range.high > 1; };
    const float scale = std::ranges::any_of(colors.info.components, goes_above_one) ? 1 : 255;
    std::vector<float> packed(colors.item_count());
    for (std::size_t i = 0; i < packed.size(); ++i) {
        for (std::size_t c = 0; c < 3; ++c) {
            const float channel = colors.values[i * colors.width() + c % colors.width()] * scale;
            packed[i] = 256 * packed[i] + (channel > 0 ? std::round(std::min(channel, 255.0F)) : 0);
        }
    }
    show_values(geometry.common(), std::move(packed), colors.info.on_cells, true);
    return geometry;
}

Geometry UnpackColorsOp::apply(Geometry geometry) const {
    if (geometry.common().fields.empty()) return geometry;
    const Field packed = std::exchange(geometry.common().fields, {})[0];
    const auto color_at = [&](std::size_t index) {
        const auto code = static_cast<std::uint32_t>(packed.values[index]);
        return Rgba(code >> 16U, (code >> 8U) & 0xFFU, code & 0xFFU, 0xFFU);
    };
    std::vector<Rgba> colors;
    if (auto* mesh = geometry.get_if<TriangleMesh>()) {
        for (std::size_t t = 0; t < mesh->triangles.size(); ++t) {
            for (const std::uint32_t point : mesh->triangles[t])
                colors.push_back(color_at(packed.info.on_cells ? t : point));
        }
        mesh->colors = std::move(colors);
    } else if (auto* particles = geometry.get_if<ParticleSet>()) {
        for (std::size_t i = 0; i < packed.values.size(); ++i) colors.push_back(color_at(i));
        particles->colors = std::move(colors);
    }
    return geometry;
}

OSCAR_OPERATION(SetKindOp);
OSCAR_OPERATION(ColorKindsOp);
OSCAR_OPERATION(FlatValuesOp);
OSCAR_OPERATION(PackColorsOp);
OSCAR_OPERATION(UnpackColorsOp);

}  // namespace oscar::geometry
