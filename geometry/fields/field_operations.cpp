#include "geometry/fields/field_operations.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "geometry/fields/quantity.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/meshes/point_index.hpp"
#include "geometry/recipes/registration.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// One point for each box of a grid, which is made finer until there are about enough.
std::vector<std::uint32_t> spread_points(const CellMesh& geometry, std::size_t wanted) {
    const Bounds bounds = geometry.bounds();
    const Vec3f low(bounds.low - geometry.origin);
    const std::size_t count = geometry.point_count();
    const std::size_t stride = std::max<std::size_t>(count / (200 * wanted), 1) | 1U;
    std::vector<std::uint32_t> chosen;
    for (auto side = static_cast<float>(bounds.radius());
         chosen.size() < std::max<std::size_t>(wanted * 3 / 4, 1) && side > bounds.radius() / 1000;
         side /= 1.2F) {
        PointIndex boxes;
        chosen.clear();
        const auto off_middle = [&](std::size_t i) {
            return glm::length(glm::fract((geometry.point_at(i) - low) / side) - 0.5F);
        };
        for (std::size_t i = 0; i < count; i += stride) {
            const auto [box, is_new] = boxes.try_emplace(glm::floor((geometry.point_at(i) - low) / side),
                                                         static_cast<MeshIndex>(chosen.size()));
            if (is_new) chosen.push_back(static_cast<std::uint32_t>(i));
            if (off_middle(i) < off_middle(chosen[box->second]))
                chosen[box->second] = static_cast<std::uint32_t>(i);
        }
    }
    return chosen;
}

}  // namespace

Geometry QuantityOp::apply(Geometry geometry, const OperationContext& context) const {
    Field field = evaluate_quantity(quantity, geometry, context.time);
    field.info.name = name;
    std::vector<Field>& all = geometry.common().fields;
    all.insert(all.begin(), std::move(field));
    return geometry;
}

CellMesh ThresholdOp::apply(CellMesh geometry) const {
    const Field field = take_quantity(geometry);
    const FieldValues values(field);
    // Limits are rounded as the values were, so that a value which the file has at a limit is inside.
    const auto rounded = [&](double limit) { return values.is_wide() ? limit : as_float_if_fits(limit); };
    const double low = rounded(limits.low);
    const double high = rounded(limits.high);
    const auto is_inside = [&](std::size_t item) {
        return values.scalar_at(item) >= low && values.scalar_at(item) <= high;
    };
    std::vector<char> is_kept(geometry.cells->cell_count());
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < is_kept.size(); ++cell) {
        const bool fits = field.info.on_cells
                              ? is_inside(cell)
                              : std::ranges::all_of(geometry.cells->corners_of(cell, scratch), is_inside);
        is_kept[cell] = fits == keeps_inside ? 1 : 0;
    }
    return only_cells(geometry, is_kept);
}

CellMesh PartsOp::apply(CellMesh geometry) const {
    const Field* parts = geometry.find_field(part_field, true);
    if (parts == nullptr || parts->info.categories.empty()) return geometry;
    const std::vector<float> fits = parts->map_categories([&](const std::string& name) {
        return std::find(names.begin(), names.end(), name) != names.end() ? 1.0F : 0.0F;
    });
    return only_cells(geometry, {fits.begin(), fits.end()});
}

CellMesh SamplePointsOp::apply(const CellMesh& geometry) const {
    const auto wanted = static_cast<std::size_t>(count);
    std::vector<std::uint32_t> chosen(geometry.point_count() <= wanted ? geometry.point_count() : 0);
    std::iota(chosen.begin(), chosen.end(), 0);
    if (chosen.empty()) chosen = spread_points(geometry, wanted);
    CellMesh cloud{{geometry.origin, geometry.points_at(chosen)}};
    for (const Field& field : geometry.fields) {
        if (field.info.categories.empty() && cloud.find_field(field.info.name) == nullptr)
            cloud.fields.push_back(on_points(geometry, field).gathered(chosen));
    }
    set_cells(cloud, vertex_cells(chosen.size()));
    return cloud;
}

Field take_quantity(CellMesh& geometry) {
    Field field = std::move(geometry.fields.at(0));
    geometry.fields.erase(geometry.fields.begin());
    return field;
}

CellMesh highest_cells(const CellMesh& geometry) {
    const Connectivity& mesh = *geometry.cells;
    if (std::popcount(mesh.dimensions) <= 1) return geometry;
    std::vector<char> is_kept(mesh.cell_count());
    for (std::size_t cell = 0; cell < is_kept.size(); ++cell)
        is_kept[cell] =
            dimension_of(mesh.type_of(cell)) + 1 == static_cast<int>(std::bit_width(mesh.dimensions)) ? 1 : 0;
    return only_cells(geometry, is_kept);
}

OSCAR_OPERATION(QuantityOp);
OSCAR_OPERATION(ThresholdOp);
OSCAR_OPERATION(PartsOp);
OSCAR_OPERATION(SamplePointsOp);

}  // namespace oscar::geometry
