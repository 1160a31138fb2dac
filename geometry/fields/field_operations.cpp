#include "geometry/fields/field_operations.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/late_library.hpp"
#include "geometry/fields/quantity.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "stage/data/mesh.hpp"
#include "geometry/meshes/point_index.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar {
namespace {

Geometry quantity(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    Factors factors;
    for (std::size_t i = 0; i < operation.numbers.size(); ++i)
        factors[operation.words.at(i + 1)] = operation.numbers[i];
    Field field;
    try {
        std::vector<std::string> used;
        field = quantity_of(geometry, operation.words.at(0), factors, used);
    } catch (const UnknownField&) {
        // Solvers leave some fields out of some steps.
        field = Field::of("", std::vector(geometry.point_count(), NAN));
    }
    field.info.name = quantity_field;
    geometry.fields.insert(geometry.fields.begin(), std::move(field));
    return geometry;
}

Geometry threshold(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    const Field field = take_quantity(geometry);
    const FieldValues values(field);
    // Limits are rounded as the values were, so that a value which the file has at a limit is inside.
    const auto rounded = [&](double limit) { return values.is_wide() ? limit : as_float_if_fits(limit); };
    const double low = rounded(operation.numbers.at(0));
    const double high = rounded(operation.numbers.at(1));
    const bool keeps_inside = operation.words.at(0) == "inside";
    const auto is_inside = [&](std::size_t item) {
        return values.size_at(item) >= low && values.size_at(item) <= high;
    };
    std::vector<char> is_kept(geometry.mesh->cell_count());
    std::array<Mesh::Index, 8> room{};
    for (std::size_t cell = 0; cell < is_kept.size(); ++cell) {
        const bool fits = field.info.on_cells
                              ? is_inside(cell)
                              : std::ranges::all_of(geometry.mesh->corners_of(cell, room), is_inside);
        is_kept[cell] = fits == keeps_inside ? 1 : 0;
    }
    return only_cells(geometry, is_kept);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the table's signature
Geometry parts(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    const Field* names = geometry.find_field(part_field, true);
    if (names == nullptr || names->info.kinds.empty()) return geometry;
    const std::vector<float> fits = names->by_kind([&](const std::string& name) {
        return std::find(operation.words.begin(), operation.words.end(), name) != operation.words.end()
                   ? 1.0F
                   : 0.0F;
    });
    return only_cells(geometry, {fits.begin(), fits.end()});
}

/// One point for each box of a grid, which is made finer until there are about enough.
std::vector<std::uint32_t> spread_points(const Geometry& geometry, std::size_t wanted) {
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
                                                         static_cast<Mesh::Index>(chosen.size()));
            if (is_new) chosen.push_back(static_cast<std::uint32_t>(i));
            if (off_middle(i) < off_middle(chosen[box->second]))
                chosen[box->second] = static_cast<std::uint32_t>(i);
        }
    }
    return chosen;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the table's signature
Geometry sample(const Operation& operation, Geometry geometry, const Precedents& /*precedents*/) {
    const std::size_t wanted = std::stoul(operation.words.at(0));
    std::vector<std::uint32_t> chosen(geometry.point_count() <= wanted ? geometry.point_count() : 0);
    std::iota(chosen.begin(), chosen.end(), 0);
    if (chosen.empty()) chosen = spread_points(geometry, wanted);
    Geometry cloud{.origin = geometry.origin, .points = geometry.points_at(chosen)};
    for (const Field& field : geometry.fields) {
        if (field.info.kinds.empty() && cloud.find_field(field.info.name) == nullptr)
            cloud.fields.push_back(on_points(geometry, field).gathered(chosen));
    }
    set_mesh(cloud, mesh_of_vertices(chosen.size()));
    return cloud;
}

Geometry with_vtk(const Operation& operation, Geometry geometry, const Precedents& precedents) {
    return OSCAR_LATE("fields", apply_with_vtk)(operation, std::move(geometry), precedents);
}

}  // namespace

Field take_quantity(Geometry& geometry) {
    Field field = std::move(geometry.fields.at(0));
    geometry.fields.erase(geometry.fields.begin());
    return field;
}

Geometry highest_cells(const Geometry& geometry) {
    const Mesh& mesh = *geometry.mesh;
    if (std::popcount(mesh.dimensions) <= 1) return geometry;
    std::vector<char> is_kept(mesh.cell_count());
    for (std::size_t cell = 0; cell < is_kept.size(); ++cell)
        is_kept[cell] =
            dimension_of(mesh.type_of(cell)) + 1 == static_cast<int>(std::bit_width(mesh.dimensions)) ? 1 : 0;
    return only_cells(geometry, is_kept);
}

Vec3 vector_at(const std::vector<double>& numbers, std::size_t first) {
    return {numbers.at(first), numbers.at(first + 1), numbers.at(first + 2)};
}

OperationTable field_operations() {
    OperationTable table{
        {"quantity", quantity}, {"threshold", threshold}, {"parts", parts}, {"sample", sample}};
    for (const char* name : {"warp", "slice", "cutaway", "isosurface", "mirror", "gradient", "streamlines",
                             looks_back, "skin", "wires", "edges", "voxels"})
        table[name] = with_vtk;
    return table;
}

}  // namespace oscar
