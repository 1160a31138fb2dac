#include "geometry/gradients/point_weights.hpp"

#include <algorithm>

#include "geometry/gradients/gradients.hpp"
#include "geometry/meshes/area_element.hpp"
#include "geometry/meshes/local_frames.hpp"

namespace oscar::geometry {

PointWeigher::PointWeigher(const CellMesh& mesh, const Field* field)
    : mesh_(mesh), field_(field), dimension_(highest_dimension(*mesh.cells)) {}

std::span<const StencilLink> PointWeigher::links_of(MeshIndex point, std::span<const std::uint32_t> cells) {
    point_ = point;
    position_ = mesh_.point_at(point);
    size_ = 0;
    std::array<MeshIndex, 8> scratch{};
    for (const std::uint32_t cell : cells.first(mesh_.cells->is_grid() ? 0 : cells.size())) {
        for (const MeshIndex node : mesh_.cells->corners_of(cell, scratch))
            __builtin_prefetch(&mesh_.points[node]);
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::uint8_t type = mesh_.cells->type_of(cells[i]);
        if (dimension_of(type) == dimension_ && (i == 0 || cells[i] != cells[i - 1]))
            add_cell(type, mesh_.cells->corners_of(cells[i], scratch));
    }
    links_.resize(size_ > 0 ? sum_count_ : 0);
    const double scale = 1 / size_;
    for (std::size_t i = 0; i < links_.size(); ++i) links_[i] = {sums_[i].node, sums_[i].weight * scale};
    std::fill_n(sums_.begin(), std::exchange(sum_count_, 0), no_sum);
    return links_;
}

void PointWeigher::add_cell(std::uint8_t type, Nodes nodes) {
    if (dimension_ == 1 && !has_shape_functions(type)) {
        const std::vector<MeshIndex> path = path_of_line(type, nodes);
        for (std::size_t i = 1; i < path.size(); ++i)
            add_element(line_cell, std::span(path).subspan(i - 1, 2));
    } else if (type == strip_cell) {
        for (std::size_t i = 2; i < nodes.size(); ++i) add_element(triangle_cell, nodes.subspan(i - 2, 3));
    } else {
        add_element(type, nodes);
    }
}

[[gnu::flatten]] void PointWeigher::add_element(std::uint8_t type, Nodes nodes) {
    // A collapsed cell has the point more than once. The search has no branch, which would be mispredicted.
    own_nodes_.resize(std::max(own_nodes_.size(), nodes.size()));
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        own_nodes_[count] = i;
        count += nodes[i] == point_ ? 1 : 0;
    }
    for (const std::uint32_t own : std::span(own_nodes_).first(count)) {
        bool is_added = false;
        if (has_shape_functions(type)) {
            const std::span<const CellPattern::Slope> slopes = shapes_.of(type, nodes.size()).slopes[own];
            is_added =
                std::ssize(slopes) == dimension_ ? add_corner(slopes, nodes) : add_slopes(slopes, nodes);
        }
        if (!is_added && dimension_ > 1) add_fitted(type, nodes);
    }
}

/// At the corners of linear cells, the gradient follows from one edge for each dimension.
bool PointWeigher::add_corner(std::span<const CellPattern::Slope> slopes, Nodes nodes) {
    const auto end = [&](int edge) { return edge < dimension_ ? nodes[slopes[edge].node] : point_; };
    Mat3 edges(offset_of(end(0)), offset_of(end(1)), offset_of(end(2)));
    if (dimension_ < 3) edges = completed_frame(edges, dimension_);
    const Mat3 normals = cofactors_of(edges);
    const double determinant = glm::dot(edges[0], normals[0]);
    if (is_flat_frame(edges, determinant)) return false;
    const double sign = std::copysign(1.0, determinant);
    const std::array<Term, 3> terms{
        {{end(0), sign * normals[0]}, {end(1), sign * normals[1]}, {end(2), sign * normals[2]}}};
    add_estimate(std::span(terms).first(dimension_), std::abs(determinant));
    return true;
}

/// Returns false where the cell is collapsed, as a pyramid is at its apex.
bool PointWeigher::add_slopes(std::span<const CellPattern::Slope> slopes, Nodes nodes) {
    Mat3 tangents(0);
    for (const auto& [node, by_axes] : slopes) {
        const Vec3 offset = offset_of(nodes[node]);
        tangents[0] += offset * by_axes.x;
        tangents[1] += offset * by_axes.y;
        tangents[2] += offset * by_axes.z;
    }
    if (dimension_ < 3) tangents = completed_frame(tangents, dimension_);
    const Mat3 cofactors = cofactors_of(tangents);
    const double determinant = glm::dot(tangents[0], cofactors[0]);
    if (is_flat_frame(tangents, determinant)) return false;
    const Mat3 normals = cofactors * std::copysign(1.0, determinant);
    terms_.resize(slopes.size());
    for (std::size_t i = 0; i < slopes.size(); ++i)
        terms_[i] = {nodes[slopes[i].node], normals * slopes[i].by_axes};
    add_estimate(terms_, std::abs(determinant));
    return true;
}

/// The plane of least squares through all the cell's values.
[[gnu::noinline]] void PointWeigher::add_fitted(std::uint8_t type, Nodes nodes) {
    std::vector<Vec3> outline;
    for (const MeshIndex corner : dimension_ == 2 ? shapes_.outline(type, nodes) : nodes.first(0))
        outline.push_back(offset_of(corner));
    const Vec3 normal = outline.empty() ? Vec3(0) : unit_or_zero(AreaElement::of(outline).area);
    const double share = 1 / static_cast<double>(nodes.size());
    Vec3 mean(0);
    for (const MeshIndex node : nodes) mean += offset_of(node) * share;
    Mat3 spread(0);
    terms_.clear();
    for (const MeshIndex node : nodes) {
        Vec3 offset = offset_of(node) - mean;
        offset -= normal * glm::dot(offset, normal);
        spread += glm::outerProduct(offset, offset * share);
        terms_.push_back({node, offset * share});
    }
    const double scale = spread[0][0] + spread[1][1] + spread[2][2];
    spread += glm::outerProduct(normal, normal * scale);
    const double determinant = glm::determinant(spread);
    if (!(determinant > 1e-15 * scale * scale * scale)) return;
    const double size = dimension_ == 3 ? 8 * std::sqrt(determinant) : 4 * std::sqrt(determinant / scale);
    const Mat3 inverse = glm::inverse(spread) * size;
    for (Term& term : terms_) term.weight = inverse * term.weight;
    add_estimate(terms_, size);
}

void PointWeigher::add_estimate(std::span<const Term> terms, double size) {
    if (field_ != nullptr) {
        const auto has_value = [&, values = FieldValues(*field_)](const Term& term) {
            return is_finite_vector(vector_in(values, term.node, field_->width()));
        };
        if (!std::ranges::all_of(terms, has_value)) return;
    }
    size_ += size;
    if (sums_.size() < sum_count_ + terms.size()) sums_.resize(2 * (sum_count_ + terms.size()), no_sum);
    for (const Term& term : terms) {
        std::uint32_t& place = places_[static_cast<std::uint32_t>(term.node) * 0x9E3779B9U >> 22U];
        const std::uint32_t is_new = sums_[place].node != term.node ? 1 : 0;
        place += (sum_count_ - place) * is_new;
        sum_count_ += is_new;
        sums_[place].node = term.node;
        sums_[place].weight += term.weight;
    }
}

}  // namespace oscar::geometry
