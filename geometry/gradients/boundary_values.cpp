#include "geometry/gradients/boundary_values.hpp"

#include <algorithm>
#include <atomic>

#include "geometry/gradients/gradients.hpp"
#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::geometry {
namespace {

class BoundaryFinder {
public:
    BoundaryFinder(const CellMesh& mesh, const LooseSides& open, const Field& on_cells,
                   const Field& at_points)
        : open_(open),
          inner_(on_cells),
          outer_(at_points),
          width_(on_cells.width()),
          marks_(array_filled<std::uint8_t>(mesh.point_count(), 0)),
          first_walls_(array_filled(mesh.point_count(), no_wall)),
          walls_(open.corners.size()) {
        for_each_item(open.corners.size(), [&](std::size_t i) {
            std::atomic_ref(marks_[open.corners[i]]).store((1U << 2 * width_) - 1, std::memory_order_relaxed);
        });
        for_each_cell(*mesh.cells, [&](std::size_t cell, CornerList corners) {
            for (const MeshIndex point : corners) clear_marks(point, cell);
        });
        for_each_item(open.sides.size(), [&](std::size_t i) { note_if_uniform(open.sides[i]); });
    }

    Vec3 value_on(const LooseSide& side) const {
        // Where two walls meet, the points have the mean of both. So a wall of one value keeps it up to its
        // rim.
        const CornerList corners = open_.corners_of(side);
        const auto on_wall =
            std::ranges::find_if(corners, [&](MeshIndex one) { return is_on_wall(one, side); });
        const CornerList sources = on_wall != corners.end() ? CornerList(on_wall, 1) : corners;
        if (!are_stated(sources)) return Vec3(NAN);
        Bounds spread;
        Vec3 mean(0);
        for (const MeshIndex point : sources) {
            spread.add(given_at(point));
            mean += given_at(point) / static_cast<double>(sources.size());
        }
        // The points are interpolated along the wall, so they serve only if far more changes across it.
        const double jump = glm::distance(mean, vector_in(inner_, side.cell, width_));
        return jump > 10 * spread.radius() ? mean : Vec3(NAN);
    }

private:
    static constexpr std::size_t no_wall = SIZE_MAX;

    /// A corner of a side that has one value all over. Those at one point form a chain.
    struct WallCorner {
        Vec3f normal;
        std::size_t next;
    };

    Vec3 given_at(MeshIndex point) const { return vector_in(outer_, point, width_); }

    /// Whether each has a value beyond those of all its cells, which no mean has.
    bool are_stated(CornerList points) const {
        return std::ranges::all_of(points, [&](MeshIndex point) { return marks_[point] != 0; });
    }

    void clear_marks(MeshIndex point, std::size_t cell) {
        const std::atomic_ref marks(marks_[point]);
        if (marks.load(std::memory_order_relaxed) == 0) return;
        const double rounding = inner_.is_wide() ? 1e-12 : 2e-5;
        unsigned kept = 0;
        for (std::size_t c = 0; c < width_; ++c) {
            const double excess = outer_[point * width_ + c] - inner_[cell * width_ + c];
            const double slack = rounding * std::abs(inner_[cell * width_ + c]);
            kept |= ((excess > slack ? 1U : 0U) | (excess < -slack ? 2U : 0U)) << 2 * c;
        }
        marks.fetch_and(kept, std::memory_order_relaxed);
    }

    void note_if_uniform(const LooseSide& side) {
        const CornerList corners = open_.corners_of(side);
        const auto differs = [&](MeshIndex point) { return given_at(point) != given_at(corners[0]); };
        if (corners.size() < 2 || !are_stated(corners) || std::ranges::any_of(corners, differs)) return;
        for (std::size_t at = side.first_corner; at < side.first_corner + corners.size(); ++at) {
            const std::atomic_ref first(first_walls_[open_.corners[at]]);
            walls_[at] = {unit_or_zero(side.area), first.exchange(at, std::memory_order_relaxed)};
        }
    }

    bool is_on_wall(MeshIndex point, const LooseSide& side) const {
        for (std::size_t at = first_walls_[point]; at != no_wall; at = walls_[at].next) {
            if (glm::dot(walls_[at].normal, Vec3f(unit_or_zero(side.area))) > 0.99999F) return true;
        }
        return false;
    }

    const LooseSides& open_;
    FieldValues inner_;
    FieldValues outer_;
    std::size_t width_;
    /// Two bits for each component of a point: that none of its cells has as much, and that none has as
    /// little.
    Buffer<std::uint8_t> marks_;
    Buffer<std::size_t> first_walls_;
    Buffer<WallCorner> walls_;
};

}  // namespace

Buffer<Vec3> boundary_values(const CellMesh& mesh, const LooseSides& open, const Field& on_cells,
                             const Field& at_points) {
    const BoundaryFinder finder(mesh, open, on_cells, at_points);
    return array_of(open.sides.size(), [&](std::size_t i) { return finder.value_on(open.sides[i]); });
}

}  // namespace oscar::geometry
