#include "geometry/filters/cell_sides.hpp"
#include "geometry/filters/gradients.hpp"
#include "geometry/meshes/area_element.hpp"
#include "geometry/meshes/cell_shapes.hpp"

namespace oscar::geometry {
namespace {

class PointDifferentiator {
public:
    PointDifferentiator(const CellMesh& mesh, const Field& field)
        : mesh_(mesh),
          dimension_(highest_dimension(*mesh.cells)),
          field_(field),
          width_(static_cast<int>(field.width())),
          sums_(3 * field.values.size()),
          sizes_(mesh.point_count()) {}

    std::vector<double> differentiate() {
        std::array<MeshIndex, 8> scratch{};
        for (std::size_t cell = 0; cell < mesh_.cells->cell_count() && dimension_ > 0; ++cell) {
            if (const std::uint8_t type = mesh_.cells->type_of(cell); dimension_of(type) == dimension_)
                add_cell(type, mesh_.cells->corners_of(cell, scratch));
        }
        for (std::size_t point = 0, at = 0; point < sizes_.size(); ++point) {
            for (int i = 0; i < 3 * width_; ++i, ++at)
                sums_[at] = sizes_[point] > 0 ? sums_[at] / sizes_[point] : NAN;
        }
        return std::move(sums_);
    }

private:
    /// A gradient, and about how large the cell is that has it.
    struct Estimate {
        Mat3 gradient;
        double size;
    };

    void add_cell(std::uint8_t type, std::span<const MeshIndex> nodes) {
        if (dimension_ == 1 && type != line3_cell) {
            const std::vector<MeshIndex> path = path_of_line(type, nodes);
            for (std::size_t i = 1; i < path.size(); ++i)
                add_element(line_cell, std::span(path).subspan(i - 1, 2));
        } else if (type == strip_cell) {
            for (std::size_t i = 2; i < nodes.size(); ++i)
                add_element(triangle_cell, nodes.subspan(i - 2, 3));
        } else {
            add_element(type, nodes);
        }
    }

    void add_element(std::uint8_t type, std::span<const MeshIndex> nodes) {
        positions_.resize(nodes.size());
        values_.resize(nodes.size());
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            positions_[i] = mesh_.point_at(nodes[i]);
            values_[i] = vector_in(field_, nodes[i], width_);
        }
        // VTK's functions for prisms of five and six sides are singular at the corners.
        const bool is_prism = type > pyramid_cell && type < line3_cell;
        const bool has_functions = type != polygon_cell && type != polyhedron_cell && !is_prism;
        const bool is_constant = !has_functions || std::ssize(nodes) == dimension_ + 1;
        std::optional<Estimate> estimate;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            if (i == 0 || !is_constant) {
                estimate = has_functions ? at_node(shapes_.of(type, nodes.size()), i) : std::nullopt;
                if (!estimate && dimension_ > 1) estimate = fitted(type, nodes);
            }
            if (estimate) add(nodes[i], *estimate);
        }
    }

    /// Nothing where the cell is collapsed, as a pyramid is at its apex.
    std::optional<Estimate> at_node(const CellPattern& pattern, std::size_t node) const {
        Mat3 tangents(0);
        Mat3 rises(0);
        for (const auto& [other, by_axes] : pattern.slopes[node]) {
            tangents += glm::outerProduct(positions_[other] - positions_[node], by_axes);
            rises += glm::outerProduct(by_axes, values_[other] - values_[node]);
        }
        tangents = completed_frame(tangents, dimension_);
        const double determinant = glm::determinant(tangents);
        if (is_flat_frame(tangents, determinant)) return std::nullopt;
        return Estimate{glm::transpose(glm::inverse(tangents)) * rises, std::abs(determinant)};
    }

    /// The plane of least squares through all the cell's values.
    std::optional<Estimate> fitted(std::uint8_t type, std::span<const MeshIndex> nodes) {
        std::vector<Vec3> outline;
        for (const MeshIndex corner : dimension_ == 2 ? shapes_.outline(type, nodes) : nodes.first(0))
            outline.emplace_back(mesh_.point_at(corner));
        const Vec3 normal = outline.empty() ? Vec3(0) : unit_or_zero(AreaElement::of(outline).area);
        const auto count = static_cast<double>(nodes.size());
        Vec3 mean(0);
        for (const Vec3& position : positions_) mean += position / count;
        Mat3 spread(0);
        Mat3 rises(0);
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const Vec3 offset = positions_[i] - mean - normal * glm::dot(positions_[i] - mean, normal);
            spread += glm::outerProduct(offset, offset / count);
            rises += glm::outerProduct(offset / count, values_[i] - values_[0]);
        }
        const double scale = spread[0][0] + spread[1][1] + spread[2][2];
        spread += glm::outerProduct(normal, normal * scale);
        const double determinant = glm::determinant(spread);
        if (!(determinant > 1e-15 * scale * scale * scale)) return std::nullopt;
        return Estimate{glm::inverse(spread) * rises,
                        dimension_ == 3 ? 8 * std::sqrt(determinant) : 4 * std::sqrt(determinant / scale)};
    }

    void add(std::size_t point, const Estimate& estimate) {
        const Mat3& gradient = estimate.gradient;
        if (!std::isfinite(gradient[0].x + gradient[1].x + gradient[2].x)) return;
        sizes_[point] += estimate.size;
        for (int c = 0; c < width_; ++c) {
            for (int axis = 0; axis < 3; ++axis)
                sums_[3 * (point * width_ + c) + axis] += estimate.size * gradient[c][axis];
        }
    }

    const CellMesh& mesh_;
    int dimension_;
    FieldValues field_;
    int width_;
    std::vector<double> sums_;
    std::vector<double> sizes_;

    CellShapes shapes_;
    // Those of the nodes of the present cell.
    std::vector<Vec3> positions_;
    std::vector<Vec3> values_;
};

}  // namespace

std::vector<double> gradient_at_points(const CellMesh& mesh, const Field& field) {
    return PointDifferentiator(mesh, field).differentiate();
}

}  // namespace oscar::geometry
