#include "geometry/store/operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "geometry/meshes/arrows.hpp"
#include "geometry/meshes/normals.hpp"
#include "geometry/meshes/refine.hpp"
#include "geometry/meshes/texturing.hpp"
#include "geometry/meshes/wireframe.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/store/file_shapes.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar {
namespace {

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

}  // namespace

Geometry CachePointOp::apply(Geometry geometry) const {
    return geometry;
}

ColorOp ColorOp::through(const std::string& field_name, ColorMap& map) {
    if (suits_floats(map.range)) return {field_name};
    ColorOp operation{field_name, ColorScaleRange{map.range, map.is_logarithmic}};
    map.range = {0, 1};
    map.is_logarithmic = false;
    return operation;
}

ColorMap ColorOp::true_map(ColorMap map) const {
    if (!true_scale) return map;
    map.range = true_scale->range;
    map.is_logarithmic = true_scale->is_logarithmic;
    return map;
}

Geometry ColorOp::apply(Geometry geometry) const {
    Field shown = field_in(geometry, field);
    if (true_scale)
        return showing(std::move(geometry), fractions_on(true_map({}), shown), shown.info.on_cells, false);
    if (shown.width() > 1 || !shown.info.kinds.empty())
        return showing(std::move(geometry), shown.numbers(), shown.info.on_cells, false);
    shown.info.name = shown_values;
    geometry.fields.insert(geometry.fields.begin(), std::move(shown));
    return geometry;
}

Geometry ColorKindsOp::apply(Geometry geometry) const {
    const Field shown = field_in(geometry, field);
    std::vector<float> indexes = shown.by_kind([&](const std::string& kind) {
        const auto found = std::find(kinds.begin(), kinds.end(), kind);
        return found != kinds.end() ? static_cast<float>(found - kinds.begin()) : NAN;
    });
    return showing(std::move(geometry), std::move(indexes), shown.info.on_cells, true);
}

Geometry SpheresOp::apply(Geometry geometry) const {
    geometry.radius = static_cast<float>(radius);
    return geometry;
}

Geometry UncolorOp::apply(Geometry geometry) const {
    geometry.colors = nullptr;
    geometry.texture = nullptr;
    return geometry;
}

Geometry SmoothOp::apply(Geometry geometry) const {
    return with_normals(std::move(geometry), crease_degrees);
}

Geometry UvsOp::apply(Geometry geometry) const {
    return with_uvs(std::move(geometry));
}

Geometry TextureOp::apply(Geometry geometry, const OperationContext& context) const {
    return with_texture(std::move(geometry), context.files->texture(path), repeats);
}

Digest TextureOp::key(FileShapes& files) const {
    return hash_of(files.texture_hash(path), repeats);
}

Geometry WireframeOp::apply(const Geometry& geometry) const {
    return (is_net ? wire_net_of : wireframe_of)(geometry, static_cast<float>(radius));
}

Geometry ArrowsOp::apply(const Geometry& geometry) const {
    return arrows_of(geometry, field_in(geometry, field), scale, static_cast<float>(radius));
}

Geometry CellOutlineOp::apply(const Geometry& geometry) const {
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
    const auto thickness = static_cast<float>(radius);
    Geometry outline{.radius = thickness, .bonds = share(std::move(edges)), .stick_radius = thickness};
    outline.set_points(corners);
    return outline;
}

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

OSCAR_OPERATION(CachePointOp);
OSCAR_OPERATION(ColorOp);
OSCAR_OPERATION(ColorKindsOp);
OSCAR_OPERATION(SpheresOp);
OSCAR_OPERATION(SmoothOp);
OSCAR_OPERATION(UncolorOp);
OSCAR_OPERATION(UvsOp);
OSCAR_OPERATION(TextureOp);
OSCAR_OPERATION(WireframeOp);
OSCAR_OPERATION(ArrowsOp);
OSCAR_OPERATION(CellOutlineOp);

}  // namespace oscar
