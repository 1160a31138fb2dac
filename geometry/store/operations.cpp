#include "geometry/store/operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "geometry/meshes/arrows.hpp"
#include "geometry/fields/color_fractions.hpp"
#include "geometry/meshes/normals.hpp"
#include "geometry/meshes/refine.hpp"
#include "geometry/meshes/texturing.hpp"
#include "stage/data/wide_values.hpp"
#include "geometry/meshes/wireframe.hpp"

namespace oscar {
namespace {

Geometry keep(const Operation& /*operation*/, Geometry geometry, const Precedents& /*precedents*/) {
    return geometry;
}

/// Where each value lies on the map. Those far beyond it stay finite.
std::vector<float> fractions_on(const ColorMap& map, const Field& field) {
    constexpr double far_beyond = 1e6;
    const Field sizes = sizes_of(field);
    const FieldValues values(sizes);
    std::vector<float> fractions(sizes.values->size());
    for (std::size_t i = 0; i < fractions.size(); ++i)
        fractions[i] =
            std::isnan(values[i])
                ? NAN
                : static_cast<float>(std::clamp(map.fraction_of(values[i]), -far_beyond, far_beyond));
    return fractions;
}

Geometry color(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    Field field = field_in(geometry, operation.words.at(0));
    if (!operation.numbers.empty())
        return showing(std::move(geometry), fractions_on(with_true_range({}, operation), field),
                       field.info.on_cells, false);
    if (field.width() > 1 || !field.info.kinds.empty())
        return showing(std::move(geometry), field.numbers(), field.info.on_cells, false);
    field.info.name = shown_values;
    geometry.fields.insert(geometry.fields.begin(), std::move(field));
    return geometry;
}

Geometry sort(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    const std::vector<std::string>& words = operation.words;
    const Field field = field_in(geometry, words.at(0));
    std::vector<float> places = field.by_kind([&](const std::string& kind) {
        const auto found = std::find(words.begin() + 1, words.end(), kind);
        return found != words.end() ? static_cast<float>(found - words.begin() - 1) : NAN;
    });
    return showing(std::move(geometry), std::move(places), field.info.on_cells, true);
}

Geometry spheres(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    geometry.radius = static_cast<float>(operation.numbers.at(0));
    return geometry;
}

Geometry plain(const Operation& /*operation*/, Geometry geometry, const Precedents& /*precedents*/) {
    geometry.colors = nullptr;
    geometry.texture = nullptr;
    return geometry;
}

Geometry smooth(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    return with_normals(std::move(geometry), operation.numbers.at(0));
}

Geometry uvs(const Operation& /*operation*/, Geometry geometry, const Precedents& /*precedents*/) {
    return with_uvs(std::move(geometry));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the table's signature
Geometry wireframe(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    return (operation.words.empty() ? wireframe_of : wire_net_of)(
        geometry, static_cast<float>(operation.numbers.at(0)));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the table's signature
Geometry arrows(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    return arrows_of(geometry, field_in(geometry, operation.words.at(0)), operation.numbers.at(0),
                     static_cast<float>(operation.numbers.at(1)));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the table's signature
Geometry cell(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    if (!geometry.cell) return {};
    std::vector<Vec3> corners;
    std::vector<Bond> edges;
    for (std::uint32_t corner = 0; corner < 8; ++corner) {
        corners.push_back(geometry.cell->corner +
                          geometry.cell->edges * Vec3(corner & 1U, corner >> 1U & 1U, corner >> 2U));
        for (const std::uint32_t axis : {1U, 2U, 4U}) {
            if ((corner & axis) == 0) edges.push_back({corner, corner | axis});
        }
    }
    const auto radius = static_cast<float>(operation.numbers.at(0));
    Geometry outline{.radius = radius, .bonds = share(std::move(edges)), .stick_radius = radius};
    outline.set_points(corners);
    return outline;
}

}  // namespace

Field field_in(const Geometry& geometry, const std::string& name) {
    std::optional<Field> field = geometry.field_named(name);
    if (!field) throw Error(fmt::format("this step has no field `{}`", name));
    return std::move(*field);
}

Geometry showing(Geometry geometry, std::vector<float> values, bool on_cells, bool are_kinds) {
    geometry.fields.insert(geometry.fields.begin(),
                           Field::of(are_kinds ? shown_kinds : shown_values, std::move(values), 1, on_cells));
    return geometry;
}

OperationTable common_operations() {
    return {{"keep", keep},       {"plain", plain},        {"color", color},   {"sort", sort},
            {"spheres", spheres}, {"smooth", smooth},      {"arrows", arrows}, {"cell", cell},
            {"uvs", uvs},         {"wireframe", wireframe}};
}

}  // namespace oscar
