#include "geometry/tracing/cell_interpolator.hpp"

#include "geometry/meshes/local_frames.hpp"
#include "geometry/tracing/cell_locator.hpp"

namespace oscar::geometry {
namespace {

/// The multiples of the first `dimension` tangents whose sum is nearest to an offset.
Vec3 coordinates_along(const Mat3& tangents, int dimension, const Vec3& offset) {
    const Mat3 frame = dimension < 3 ? completed_frame(tangents, dimension) : tangents;
    const Mat3 normals = cofactors_of(frame);
    Vec3 coordinates = offset * normals * (1 / glm::dot(frame[0], normals[0]));
    for (int axis = dimension; axis < 3; ++axis) coordinates[axis] = 0;
    return coordinates;
}

}  // namespace

void CellInterpolator::load(MeshIndex cell) {
    if (cell == cell_) return;
    cell_ = cell;
    type_ = mesh_.cells->type_of(cell);
    nodes_ = mesh_.cells->corners_of(cell, scratch_);
    functions_ = finder_.of(type_, nodes_.size());
    is_prepared_ = false;
    FloatBox box;
    for (const MeshIndex node : nodes_) box.add(mesh_.point_at(node));
    box_ = box;
}

CellInterpolator::Place CellInterpolator::place_of(const Vec3& position, double margin) {
    if (!with_bulge(box_, type_).overlaps(FloatBox::around(position, margin))) return {};
    if (!std::exchange(is_prepared_, true)) {
        if (has_functions()) {
            fit_element();
        } else {
            cut_into_simplices();
        }
    }
    return has_functions() ? place_in_element(position) : place_in_simplices(position);
}

void CellInterpolator::fit_element() {
    first_node_ = mesh_.point_at(nodes_[0]);
    offsets_.resize(nodes_.size());
    for (std::size_t i = 0; i < nodes_.size(); ++i)
        offsets_[i] = Vec3(mesh_.point_at(nodes_[i])) - first_node_;
    functions_->fit(offsets_, coefficients_);
}

/// Newton's method, which on a surface or a line finds the nearest point.
[[gnu::flatten]] CellInterpolator::Place CellInterpolator::place_in_element(const Vec3& position) const {
    constexpr int max_iterations = 20;
    const int dimension = functions_->dimension();
    const Vec3 target = position - first_node_;
    const Vec3 size = box_.high - box_.low;
    Vec3 at = functions_->middle();
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        const auto [value, tangents] = functions_->evaluate(coefficients_, at);
        const Vec3 gap = target - value;
        const Vec3 step = coordinates_along(tangents, dimension, gap);
        const double length = std::abs(step.x) + std::abs(step.y) + std::abs(step.z);
        // Where a cell is collapsed, coordinates may change much while the position hardly does.
        if (!(length < 1e-3) && iteration > 0 && glm::dot(gap, gap) < 1e-12 * glm::dot(size, size))
            return {functions_->outside_by(at), position, at};
        at += step;
        const double outside = functions_->outside_by(at);
        if (!(length < infinity) || outside > 2 * length + 0.1) break;
        if (length < 1e-5 || functions_->is_affine())
            return {outside, dimension == 3 ? position : first_node_ + value + tangents * step, at};
    }
    return {};
}

std::uint32_t CellInterpolator::add_vertex(std::span<const MeshIndex> points) {
    Vec3 sum(0);
    for (const MeshIndex point : points) sum += Vec3(mesh_.point_at(point));
    vertices_.push_back({sum / static_cast<double>(points.size()),
                         static_cast<std::uint32_t>(members_.size()),
                         static_cast<std::uint32_t>(points.size())});
    for (const MeshIndex point : points) members_.push_back(point);
    return static_cast<std::uint32_t>(vertices_.size() - 1);
}

/// The last corner of each simplex is the first vertex, which only a solid uses.
void CellInterpolator::add_fan(std::span<const MeshIndex> loop) {
    if (loop.size() < 3) return;
    const auto first = static_cast<std::uint32_t>(vertices_.size());
    const auto count = static_cast<std::uint32_t>(loop.size());
    for (const MeshIndex& corner : loop) add_vertex({&corner, 1});
    if (count == 3) return simplices_.push_back({first, first + 1, first + 2, 0});
    const std::uint32_t middle = add_vertex(loop);
    for (std::uint32_t i = 0; i < count; ++i)
        simplices_.push_back({middle, first + i, first + (i + 1) % count, 0});
}

void CellInterpolator::cut_into_simplices() {
    members_.clear();
    vertices_.clear();
    simplices_.clear();
    const auto dimension = static_cast<std::uint32_t>(dimension_of(type_));
    if (dimension == 3) {
        add_vertex(nodes_);
        shapes_.for_each_side(*mesh_.cells, cell_, [&](std::span<const MeshIndex> face) { add_fan(face); });
    } else if (type_ == polygon_cell) {
        add_fan(nodes_);
    } else {
        // Strips, lines and vertices are runs of simplices.
        const std::vector<MeshIndex> run =
            dimension == 1 ? path_of_line(type_, nodes_) : std::vector(nodes_.begin(), nodes_.end());
        for (const MeshIndex& node : run) add_vertex({&node, 1});
        for (std::uint32_t i = 0; i + dimension < nodes_.size(); ++i)
            simplices_.push_back({i, i + 1, i + 2, 0});
    }
}

inline CellInterpolator::Place CellInterpolator::place_in(const Simplex& simplex,
                                                          const Vec3& position) const {
    const int dimension = dimension_of(type_);
    const Vec3& first = vertices_[simplex[0]].position;
    const auto edge = [&](int to) {
        return to <= dimension ? vertices_[simplex[to]].position - first : Vec3(0);
    };
    const Mat3 edges(edge(1), edge(2), edge(3));
    const Vec3 at = coordinates_along(edges, dimension, position - first);
    double outside = at.x + at.y + at.z - 1;
    if (!std::isfinite(outside)) return {};
    for (int axis = 0; axis < dimension; ++axis) outside = std::max(outside, -at[axis]);
    return {outside, dimension == 3 ? position : first + edges * at, at};
}

[[gnu::flatten]] CellInterpolator::Place CellInterpolator::place_in_simplices(const Vec3& position) const {
    const bool is_fan = dimension_of(type_) == 3 || type_ == polygon_cell;
    const double size = is_fan ? 1 : diagonal();
    Place best;
    double least = infinity;
    int covers = 0;
    for (std::size_t i = 0; i < simplices_.size(); ++i) {
        const Place place = place_in(simplices_[i], position);
        covers += place.outside < -1e-9 ? 1 : 0;
        const double miss =
            is_fan ? place.outside
                   : std::max(place.outside, 0.0) * size + glm::distance(place.nearest, position);
        if (!(miss < least)) continue;
        least = miss;
        best = place;
        best.simplex = i;
    }
    // The fan of a concave cell may fold over its hollow, and then covers that twice.
    return is_fan && covers > 0 && covers % 2 == 0 ? Place() : best;
}

void CellInterpolator::weigh(const Place& place, std::vector<PointWeight>& weights) {
    const Vec3& at = place.coordinates;
    if (has_functions()) {
        functions_->weigh(at, node_weights_);
        weights.resize(nodes_.size());
        for (std::size_t i = 0; i < nodes_.size(); ++i) weights[i] = {nodes_[i], node_weights_[i]};
        return;
    }
    weights.clear();
    const std::array<double, 4> shares{1 - at.x - at.y - at.z, at.x, at.y, at.z};
    for (int corner = 0; corner <= dimension_of(type_); ++corner) {
        const Vertex& vertex = vertices_[simplices_[place.simplex][corner]];
        const double weight = shares[corner] / vertex.count;
        for (const MeshIndex point : std::span(members_).subspan(vertex.first, vertex.count))
            weights.push_back({point, weight});
    }
}

}  // namespace oscar::geometry
