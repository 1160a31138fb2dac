#include "geometry/modelling/facets.hpp"

#include <algorithm>
#include <bit>

#include "geometry/meshes/normals.hpp"

namespace oscar::geometry {
namespace {

template <class T>
void append_corners(std::vector<T>& own, std::size_t own_corners, const std::vector<T>& more,
                    std::size_t all_corners) {
    if (own.empty() && more.empty()) return;
    own.resize(own_corners, T(0));
    own.insert(own.end(), more.begin(), more.end());
    own.resize(all_corners, T(0));
}

template <class T>
void reverse_corners(std::vector<T>& corners) {
    for (std::size_t at = 0; at + 2 < corners.size(); at += 3) std::swap(corners[at + 1], corners[at + 2]);
}

void reverse_triangles(Facets& facets) {
    if (facets.triangles.empty()) return;
    for (Triangle& triangle : facets.triangles) std::swap(triangle[1], triangle[2]);
    reverse_corners(facets.normals);
    reverse_corners(facets.uvs);
    reverse_corners(facets.colors);
}

}  // namespace

PointWelder::PointWelder(std::size_t expected_points) : table_(std::bit_ceil(2 * expected_points + 16)) {
    points.reserve(expected_points);
}

std::uint32_t& PointWelder::entry_for(const Vec3& position) {
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
        hash = (hash ^ std::bit_cast<std::uint64_t>(position[axis] + 0.0)) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32U;
    }
    for (hash = hash * 0x9E3779B97F4A7C15U >> 20U;; ++hash) {
        std::uint32_t& entry = table_[hash & (table_.size() - 1)];
        if (entry == 0 || points[entry - 1] == position) return entry;
    }
}

std::uint32_t PointWelder::index_of(const Vec3& position) {
    if (3 * points.size() > 2 * table_.size()) {
        table_.assign(4 * table_.size(), 0);
        for (std::uint32_t i = 0; i < points.size(); ++i) entry_for(points[i]) = i + 1;
    }
    std::uint32_t& entry = entry_for(position);
    if (entry == 0) {
        points.push_back(position);
        entry = points.size();
    }
    return entry - 1;
}

Vec3 Facets::normal_of(std::size_t triangle) const {
    const auto [a, b, c] = corners(triangle);
    return glm::cross(b - a, c - a);
}

Bounds Facets::bounds() const {
    Bounds all;
    for (const Vec3& point : points) all.add(point);
    return all;
}

double Facets::area() const {
    double sum = 0;
    for (std::size_t i = 0; i < triangles.size(); ++i) sum += glm::length(normal_of(i)) / 2;
    return sum;
}

std::optional<double> Facets::volume() const {
    if (triangles.empty()) return 0;
    // Over a closed surface, the integral of the normal is zero and that of position times normal is the
    // volume in every direction. That also holds where an edge meets two halves of one, as it does after a
    // cut.
    const Bounds all = bounds();
    Vec3 opening(0);
    Mat3 moments(0);
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        const auto [a, b, c] = corners(i);
        const Vec3 normal = normal_of(i) / 2.0;
        opening += normal;
        moments += glm::outerProduct((a + b + c) / 3.0 - all.centre(), normal);
    }
    const double inside = (moments[0][0] + moments[1][1] + moments[2][2]) / 3;
    const Mat3 rest = moments - Mat3(inside);
    const double leak = glm::length(opening) * all.radius() + glm::length(rest[0]) + glm::length(rest[1]) +
                        glm::length(rest[2]);
    return leak <= 1e-5 * area() * all.radius() ? std::optional(inside) : std::nullopt;
}

void Facets::add_flat_normals() {
    normals.clear();
    for (std::size_t i = 0; i < triangles.size(); ++i)
        normals.insert(normals.end(), 3, unit_or_zero(normal_of(i)));
}

void Facets::append(Facets other) {
    if (other.triangles.empty()) return;
    if (triangles.empty()) {
        *this = std::move(other);
        return;
    }
    if (normals.empty() != other.normals.empty()) (normals.empty() ? *this : other).add_flat_normals();
    const std::size_t before = 3 * triangles.size();
    const auto shift = static_cast<std::uint32_t>(points.size());
    points.insert(points.end(), other.points.begin(), other.points.end());
    for (const auto& [a, b, c] : other.triangles) triangles.push_back({a + shift, b + shift, c + shift});
    append_corners(normals, before, other.normals, 3 * triangles.size());
    append_corners(uvs, before, other.uvs, 3 * triangles.size());
    append_corners(colors, before, other.colors, 3 * triangles.size());
}

void Facets::transform(const Mat4& matrix) {
    if (matrix == Mat4(1)) return;
    for (Vec3& point : points) point = transform_point(matrix, point);
    const Mat3 m(matrix);
    const bool mirrors = glm::determinant(m) < 0;
    // The cofactors, which a flattening transform has too.
    const Mat3 for_normals =
        Mat3(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1])) * (mirrors ? -1.0 : 1.0);
    for (Vec3f& normal : normals) normal = unit_or_zero(for_normals * Vec3(normal));
    if (mirrors) reverse_triangles(*this);
}

void Facets::turn_inside_out() {
    reverse_triangles(*this);
    for (Vec3f& normal : normals) normal = -normal;
}

void Facets::weld() {
    if (triangles.empty()) return;
    constexpr std::uint32_t unseen = ~0U;
    PointWelder welder(points.size());
    std::vector<std::uint32_t> new_indices(points.size(), unseen);
    for (Triangle& triangle : triangles) {
        for (std::uint32_t& corner : triangle) {
            if (new_indices[corner] == unseen) new_indices[corner] = welder.index_of(points[corner]);
            corner = new_indices[corner];
        }
    }
    points = std::move(welder.points);
}

void Facets::paint(const Vec3& srgb) {
    colors.resize(3 * triangles.size(), Rgba(0));
    std::replace_if(
        colors.begin(), colors.end(), [](const Rgba& color) { return color.a == 0; }, rgba_of(srgb));
}

TriangleMesh mesh_from(Facets facets) {
    TriangleMesh mesh;
    mesh.set_points(facets.points);
    std::vector<Triangle> in_order(facets.normals.empty() ? 0 : facets.triangles.size());
    for (std::uint32_t i = 0; i < in_order.size(); ++i) in_order[i] = {3 * i, 3 * i + 1, 3 * i + 2};
    mesh.triangles = std::move(facets.triangles);
    mesh.normals = std::move(facets.normals);
    mesh.normal_corners = std::move(in_order);
    mesh.uvs = std::move(facets.uvs);
    mesh.colors = std::move(facets.colors);
    return mesh;
}

Geometry geometry_of(Facets facets) {
    if (!facets.triangles.empty()) return mesh_from(std::move(facets));
    ParticleSet particles;
    particles.set_points(facets.points);
    particles.colors = std::move(facets.colors);
    if (!facets.lines.empty()) particles.bonds = std::move(facets.lines);
    return particles;
}

Facets facets_of(const TriangleMesh& geometry) {
    Facets facets;

    facets.points.resize(geometry.points.size());
    for (std::size_t i = 0; i < facets.points.size(); ++i) facets.points[i] = geometry.position(i);
    facets.triangles = geometry.triangles.to_vector();
    facets.uvs = geometry.uvs.to_vector();
    facets.colors = geometry.colors.to_vector();
    facets.normals.reserve(3 * geometry.normal_corners.size());
    for (const Triangle& corners : geometry.normal_corners) {
        for (const std::uint32_t corner : corners) facets.normals.push_back(geometry.normals[corner]);
    }
    return facets;
}

Facets smoothed(Facets facets, double crease_degrees) {
    if (facets.triangles.empty()) return facets;
    facets.weld();
    facets.normals =
        facets_of(with_normals(mesh_from({facets.points, facets.triangles}), crease_degrees)).normals;
    return facets;
}

}  // namespace oscar::geometry
