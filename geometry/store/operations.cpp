#include "geometry/store/operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "geometry/meshes/arrows.hpp"
#include "geometry/meshes/normals.hpp"
#include "geometry/meshes/wireframe.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/shapes/texturing.hpp"
#include "geometry/store/file_shapes.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// Where each value lies on the map. Those far beyond it stay finite.
std::vector<float> fractions_on(const ColorMap& map, const Field& field) {
    constexpr double far_beyond = 1e6;
    const Field sizes = scalars_of(field);
    const FieldValues values(sizes);
    std::vector<float> fractions(sizes.values.size());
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
    PointSet& common = geometry.common();
    Field shown = field_in(common, field);
    if (true_scale) {
        show_values(common, fractions_on(true_map({}), shown), shown.info.on_cells, false);
        if (shown.width() == 1) common.fields[0].info.kind = shown.info.kind;
    } else if (shown.width() > 1 || !shown.info.categories.empty()) {
        show_values(common, shown.numbers(), shown.info.on_cells, false);
    } else {
        shown.info.name = shown_values;
        common.fields.insert(common.fields.begin(), std::move(shown));
    }
    return geometry;
}

ParticleSet SpheresOp::apply(ParticleSet geometry) const {
    geometry.radius = static_cast<float>(radius);
    return geometry;
}

Geometry UncolorOp::apply(Geometry geometry) const {
    if (auto* particles = geometry.get_if<ParticleSet>()) particles->colors = {};
    if (auto* mesh = geometry.get_if<TriangleMesh>()) {
        mesh->colors = {};
        mesh->texture = nullptr;
    }
    return geometry;
}

Geometry SmoothOp::apply(Geometry geometry) const {
    if (!geometry.is<TriangleMesh>()) return geometry;
    return with_normals(std::move(geometry).as<TriangleMesh>(), crease_degrees);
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
    const Geometry surface = as_triangles(geometry);
    if (!surface.is<TriangleMesh>()) return geometry;
    return (is_net ? isoline_wireframe_of : wireframe_of)(surface.as<TriangleMesh>(),
                                                          static_cast<float>(radius));
}

Geometry ArrowsOp::apply(const Geometry& geometry) const {
    return arrows_of(geometry.common(), field_in(geometry.common(), field), scale,
                     static_cast<float>(radius));
}

ParticleSet CellOutlineOp::apply(const ParticleSet& geometry) const {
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
    ParticleSet outline = ParticleSet::of_sticks({}, std::move(edges), static_cast<float>(radius));
    outline.set_points(corners);
    return outline;
}

OSCAR_OPERATION(CachePointOp);
OSCAR_OPERATION(ColorOp);
OSCAR_OPERATION(SpheresOp);
OSCAR_OPERATION(SmoothOp);
OSCAR_OPERATION(UncolorOp);
OSCAR_OPERATION(UvsOp);
OSCAR_OPERATION(TextureOp);
OSCAR_OPERATION(WireframeOp);
OSCAR_OPERATION(ArrowsOp);
OSCAR_OPERATION(CellOutlineOp);

}  // namespace oscar::geometry
