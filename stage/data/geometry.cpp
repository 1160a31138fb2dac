#include "stage/data/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/for_each_block.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::inline stage {

namespace {

Bounds joined_bounds(std::size_t count, const auto& bounds_of_block) {
    if (count <= default_block_size) return bounds_of_block(Block{0, count, 0});
    Bounds all;
    for (const Bounds& own : map_blocks(count, bounds_of_block)) all.add(own);
    return all;
}

/// Spelt out by axis, which is quicker than GLM's `min` and `max`.
Bounds bounds_of(std::size_t count, const auto& point_at) {
    return joined_bounds(count, [&](Block block) {
        Vec3 low(INFINITY);
        Vec3 high(-INFINITY);
        for (std::size_t i = block.begin; i < block.end; ++i) {
            const Vec3 point = point_at(i);
            low.x = point.x < low.x ? point.x : low.x;
            low.y = point.y < low.y ? point.y : low.y;
            low.z = point.z < low.z ? point.z : low.z;
            high.x = point.x > high.x ? point.x : high.x;
            high.y = point.y > high.y ? point.y : high.y;
            high.z = point.z > high.z ? point.z : high.z;
        }
        return Bounds{low, high};
    });
}

/// Takes eight points at a time, in a loop that vectorises.
Bounds bounds_in_lanes(std::span<const Vec3f> points) {
    constexpr std::size_t lanes = 24;
    std::array<float, lanes> low{};
    std::array<float, lanes> high{};
    low.fill(INFINITY);
    high.fill(-INFINITY);
    for (; points.size() >= lanes / 3; points = points.subspan(lanes / 3)) {
        const auto* const numbers = reinterpret_cast<const float*>(points.data());
        for (std::size_t i = 0; i < lanes; ++i) {
            low[i] = numbers[i] < low[i] ? numbers[i] : low[i];
            high[i] = numbers[i] > high[i] ? numbers[i] : high[i];
        }
    }
    Bounds all;
    for (std::size_t i = 0; i < lanes; i += 3)
        all.add(Bounds{{low[i], low[i + 1], low[i + 2]}, {high[i], high[i + 1], high[i + 2]}});
    for (const Vec3f& point : points) all.add(point);
    return all;
}

}  // namespace

void PointSet::set_points(const std::vector<Vec3>& positions) {
    set_packed_points({reinterpret_cast<const char*>(positions.data()), positions.size() * sizeof(Vec3)});
}

void PointSet::set_packed_points(std::string_view positions) {
    constexpr double far_threshold_in_radii = 16;
    const auto absolute_at = [&](std::size_t i) {
        Vec3 absolute;
        std::memcpy(&absolute, positions.data() + i * sizeof(Vec3), sizeof(Vec3));
        return absolute;
    };
    Buffer<Vec3f> relative(positions.size() / sizeof(Vec3));
    const Bounds all = bounds_of(relative.size(), absolute_at);
    const bool is_far = !all.empty() && glm::length(all.centre()) > far_threshold_in_radii * all.radius();
    origin = is_far ? all.centre() : Vec3(0);
    for_each_item(relative.size(), [&](std::size_t i) { relative[i] = Vec3f(absolute_at(i) - origin); });
    points = std::move(relative);
}

Bounds PointSet::bounds() const {
    const Bounds relative = joined_bounds(points.size(), [&](Block block) {
        return bounds_in_lanes({points.data() + block.begin, block.size()});
    });
    return {relative.low + origin, relative.high + origin};
}

const Field* PointSet::find_field(const std::string& name, std::optional<bool> on_cells) const {
    for (const Field& field : fields) {
        if (field.info.name == name && on_cells.value_or(field.info.on_cells) == field.info.on_cells)
            return &field;
    }
    return nullptr;
}

std::optional<Field> PointSet::field_named(const std::string& name) const {
    if (const Field* own = find_field(name)) return *own;
    const auto [vector, axis] = component_named(name);
    const Field* whole = find_field(vector);
    if (axis < 0 ||
        (!vector.empty() && (whole == nullptr || static_cast<int>(whole->width()) <= std::max(axis, 1))))
        return std::nullopt;
    if (!vector.empty()) {
        Field component = rearranged(*whole, {static_cast<std::size_t>(axis)});
        component.info.name = name;
        return component;
    }
    std::vector<float> values(points.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(position(i)[axis]);
    return Field::of(name, std::move(values));
}

void PointSet::set_field(Field field) {
    std::erase_if(fields, [&](const Field& old) { return old.info.name == field.info.name; });
    fields.push_back(std::move(field));
}

ParticleSet ParticleSet::of_sticks(PointSet ends, SharedArray<Bond> sticks, float radius_of_sticks) {
    ParticleSet particles{std::move(ends)};
    particles.bonds = std::move(sticks);
    particles.radius = particles.stick_radius = radius_of_sticks;
    return particles;
}

Vec3f CellMesh::lattice_point(std::size_t index) const {
    Vec3 point = points[0];
    for (unsigned axis = 0; axis < 3; ++axis) {
        const auto side = static_cast<std::size_t>(cells->grid[axis]);
        if (side > 1)
            point += Vec3(points[1U << axis] - points[0]) *
                     (static_cast<double>(index % side) / static_cast<double>(side - 1));
        index /= side;
    }
    return point;
}

SharedArray<Vec3f> CellMesh::points_at(const std::vector<std::uint32_t>& indices) const {
    Buffer<Vec3f> found(indices.size());
    for_each_item(found.size(), [&](std::size_t i) { found[i] = point_at(indices[i]); });
    return found;
}

Geometry::Geometry() = default;
Geometry::Geometry(TriangleMesh mesh) : kind_(std::move(mesh)) {}
Geometry::Geometry(ParticleSet particles) : kind_(std::move(particles)) {}
Geometry::Geometry(CellMesh mesh) : kind_(std::move(mesh)) {}
Geometry::Geometry(const Geometry& other) = default;
Geometry::Geometry(Geometry&& other) noexcept = default;
Geometry& Geometry::operator=(const Geometry& other) = default;
Geometry& Geometry::operator=(Geometry&& other) noexcept = default;
Geometry::~Geometry() = default;

float Geometry::sphere_radius() const {
    return is<ParticleSet>() ? as<ParticleSet>().radius : 0;
}

bool Geometry::has_colors() const {
    if (const auto* mesh = get_if<TriangleMesh>()) return !mesh->colors.empty();
    return is<ParticleSet>() && !as<ParticleSet>().colors.empty();
}

bool Geometry::has_texture() const {
    return is<TriangleMesh>() && as<TriangleMesh>().texture != nullptr;
}

std::size_t Geometry::bytes() const {
    constexpr std::size_t bookkeeping = 1000;
    std::size_t total = bookkeeping + common().points.bytes();
    for (const Field& field : common().fields)
        total += field.values.bytes() * (wide_values(field) != nullptr ? 3 : 1);
    if (const auto* mesh = get_if<CellMesh>()) return total + mesh->ids.bytes() + mesh->cells->bytes();
    if (const auto* mesh = get_if<TriangleMesh>()) {
        if (!mesh->normal_corners.is_same_array(mesh->triangles)) total += mesh->normal_corners.bytes();
        return total + mesh->triangles.bytes() + mesh->normals.bytes() + mesh->uvs.bytes() +
               mesh->colors.bytes();
    }
    const auto& particles = as<ParticleSet>();
    if (particles.bonds) total += particles.bonds->bytes();
    return total + particles.radii.bytes() + particles.colors.bytes() + particles.molecules.bytes() +
           particles.ids.bytes();
}

bool have_same_topology(const Geometry& a, const Geometry& b) {
    if (a.common().points.size() != b.common().points.size()) return false;
    if (const auto* mesh = a.get_if<TriangleMesh>())
        return b.is<TriangleMesh>() && same_items(mesh->triangles, b.as<TriangleMesh>().triangles);
    if (const auto* mesh = a.get_if<CellMesh>())
        return b.is<CellMesh>() &&
               (mesh->cells == b.as<CellMesh>().cells ||
                (mesh->cells->is_grid() && mesh->cells->grid == b.as<CellMesh>().cells->grid));
    return b.is<ParticleSet>();
}

}  // namespace oscar::inline stage
