#include "geometry/fields/field_operations.hpp"

#include <algorithm>
#include <numeric>

#include "base/archive.hpp"
#include "geometry/fields/quantity.hpp"
#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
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
    const auto is_inside = [&, is_scalar = field.width() == 1](std::size_t item) {
        const double value = is_scalar ? values[item] : values.scalar_at(item);
        return value >= low && value <= high;
    };
    const Buffer<std::uint8_t> inside = array_of(
        field.item_count(), [&](std::size_t item) -> std::uint8_t { return is_inside(item) ? 1 : 0; });
    std::vector<char> is_kept(geometry.cells->cell_count());
    for_each_cell(*geometry.cells, [&](std::size_t cell, CornerList corners) {
        unsigned fits = field.info.on_cells ? inside[cell] : 1;
        for (const MeshIndex point : field.info.on_cells ? CornerList() : corners) fits &= inside[point];
        is_kept[cell] = (fits != 0) == keeps_inside ? 1 : 0;
    });
    return only_cells(geometry, is_kept);
}

CellMesh PartsOp::apply(CellMesh geometry) const {
    const Field* parts = geometry.find_field(part_field, true);
    if (parts == nullptr || parts->info.categories.empty()) return geometry;
    std::vector<char> is_named(parts->info.categories.size());
    std::ranges::transform(parts->info.categories, is_named.begin(),
                           [&](const std::string& name) { return std::ranges::count(names, name) > 0; });
    return only_cells(geometry, hash_of(hash_items(is_named), hash_items(parts->values)), [&] {
        std::vector<char> is_kept(parts->values.size());
        for_each_item(is_kept.size(), [&](std::size_t cell) {
            is_kept[cell] = is_named[static_cast<std::size_t>(parts->values[cell])];
        });
        return is_kept;
    });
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

OSCAR_OPERATION(QuantityOp);
OSCAR_OPERATION(ThresholdOp);
OSCAR_OPERATION(PartsOp);
OSCAR_OPERATION(SamplePointsOp);

}  // namespace oscar::geometry
