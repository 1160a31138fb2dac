#include "geometry/filters/cell_sides.hpp"

#include <numeric>

#include "geometry/meshes/area_element.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/modelling/box_tree.hpp"

namespace oscar::geometry {
namespace {

/// Turns the faces of a solid outwards. Files may wind those of a polyhedron either way.
void turn_outwards(std::span<AreaElement> faces, const Vec3& inside) {
    Vec3 gap(0);
    double area = 0;
    double volume = 0;
    double unsigned_volume = 0;
    for (const AreaElement& face : faces) {
        gap += face.area;
        area += glm::dot(face.area, face.area);
        volume += glm::dot(face.area, face.centre - inside);
        unsigned_volume += std::abs(glm::dot(face.area, face.centre - inside));
    }
    // Faces that are wound alike close up. Only then can a concave cell be told from one that is wound at
    // random.
    const bool are_alike = glm::dot(gap, gap) < 1e-12 * area && std::abs(volume) > 0.5 * unsigned_volume;
    for (AreaElement& face : faces)
        face.area *= (are_alike ? volume : glm::dot(face.area, face.centre - inside)) < 0 ? -1 : 1;
}

class SideFinder {
public:
    SideFinder(const CellMesh& mesh, CellSides& found)
        : mesh_(mesh), cells_(*mesh.cells), dimension_(highest_dimension(cells_)), found_(found) {
        found.centres.resize(cells_.cell_count());
        found.sizes.resize(cells_.cell_count());
        found.normals.resize(dimension_ == 2 ? cells_.cell_count() : 0);
    }

    void find() {
        for (MeshIndex cell = 0; cell < std::ssize(found_.centres); ++cell) {
            if (dimension_of(cells_.type_of(cell)) == dimension_) add_cell(cell);
        }
        first_patch_ = sides_.size();
        for (MeshIndex cell = 0; cell < std::ssize(found_.centres); ++cell) {
            if (dimension_of(cells_.type_of(cell)) == dimension_ - 1) add_patch(cell);
        }
        match_by_corners();
        match_by_position();
        sides_.erase(sides_.begin() + static_cast<std::ptrdiff_t>(first_patch_), sides_.end());
        sides_.insert(sides_.end(), split_sides_.begin(), split_sides_.end());
    }

private:
    using Side = CellSides::Side;

    /// A side or a patch that shares its corners with no other.
    struct Loose {
        CellSides::OpenSide open;
        AreaElement shape;
        double tolerance;
        bool is_covered = false;
    };

    AreaElement measure(std::span<const MeshIndex> corners) {
        positions_.clear();
        for (const MeshIndex corner : corners) positions_.emplace_back(mesh_.point_at(corner));
        return AreaElement::of(positions_);
    }

    std::span<const MeshIndex> outline_of(MeshIndex cell) {
        return shapes_.outline(cells_.type_of(cell), cells_.corners_of(cell, scratch_));
    }

    void add_cell(MeshIndex cell) {
        if (dimension_ == 2) found_.normals[cell] = unit_or_zero(measure(outline_of(cell)).area);
        faces_.clear();
        Vec3 inside(0);
        shapes_.for_each_side(cells_, cell, [&](std::span<const MeshIndex> corners) {
            if (corners.empty()) return;
            keys_.push_back(FaceKey::of(corners, cells_));
            AreaElement& face = faces_.emplace_back(measure(corners));
            if (dimension_ == 2)
                face.area = glm::cross(positions_[1] - positions_[0], Vec3(found_.normals[cell]));
            inside += face.centre;
        });
        inside /= static_cast<double>(faces_.size());
        if (dimension_ == 3) turn_outwards(faces_, inside);

        // The cell is a cone on each of its sides.
        Vec3 moment(0);
        double& size = found_.sizes[cell];
        for (AreaElement& face : faces_) {
            if (dimension_ == 1) face.area = unit_or_zero(face.centre - inside);
            const double cone = glm::dot(face.area, face.centre - inside) / dimension_;
            size += cone;
            moment += cone * dimension_ / (dimension_ + 1) * (face.centre - inside);
        }
        const Vec3 centre = found_.centres[cell] = steadied(cell, size > 0 ? inside + moment / size : inside);
        for (const AreaElement& face : faces_)
            sides_.push_back(side_of(cell, face.area, face.centre - centre));
    }

    /// Rounding the corners of a thin cell tapers it, which moves its centroid along it by much of its
    /// thickness. So a centroid that may be the mean of the corners but for rounding is that.
    Vec3 steadied(MeshIndex cell, const Vec3& centroid) {
        const std::span<const MeshIndex> corners = cells_.corners_of(cell, scratch_);
        Vec3 mean(0);
        for (const MeshIndex corner : corners) mean += Vec3(mesh_.point_at(corner));
        mean /= static_cast<double>(corners.size());
        double doubt = 0;  // in the cell's size
        for (const AreaElement& face : faces_)
            doubt += 0x1p-24 * glm::dot(glm::abs(face.area), glm::abs(face.centre));
        const double length = glm::distance(Vec3(mesh_.point_at(corners[0])), mean);
        return glm::distance(centroid, mean) * found_.sizes[cell] < doubt * length ? mean : centroid;
    }

    static Side side_of(MeshIndex cell, const Vec3& area, const Vec3& offset) {
        return {
            .cell = cell, .area = area, .reach = static_cast<float>(glm::dot(unit_or_zero(area), offset))};
    }

    void add_patch(MeshIndex cell) {
        const std::span<const MeshIndex> corners = outline_of(cell);
        const AreaElement shape = measure(corners);
        keys_.push_back(FaceKey::of(corners, cells_));
        found_.centres[cell] = shape.centre;
        sides_.push_back(side_of(cell, shape.area, Vec3(0)));
    }

    /// Sides are sorted by their lowest corner, so that each is compared with only a few.
    void match_by_corners() {
        std::vector<std::uint32_t> ends(mesh_.point_count() + 1);
        for (const FaceKey& key : keys_) ++ends[key.lowest + 1];
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        std::vector<std::pair<std::uint64_t, std::uint32_t>> order(keys_.size());
        for (std::uint32_t i = 0; i < keys_.size(); ++i) order[ends[keys_[i].lowest]++] = {keys_[i].hash, i};
        keys_ = {};
        std::vector<std::uint32_t> alike;
        for (std::size_t point = 0, at = 0; point < mesh_.point_count(); ++point) {
            std::sort(order.data() + at, order.data() + ends[point]);
            while (at < ends[point]) {
                alike.clear();
                for (const std::uint64_t hash = order[at].first; at < ends[point] && order[at].first == hash;
                     ++at)
                    alike.push_back(order[at].second);
                match(alike);
            }
        }
    }

    /// A patch on each side of a face makes it a baffle. Each of those faces out of its own cell.
    void match(std::span<const std::uint32_t> alike) {
        const auto own = alike.first(std::ranges::lower_bound(alike, first_patch_) - alike.begin());
        const auto patches = alike.subspan(own.size());
        if (own.size() == 2 && patches.size() < 2) return join(sides_[own[0]], sides_[own[1]]);
        for (const std::uint32_t side : patches.empty() ? patches : own) {
            const auto agreement = [&](std::uint32_t patch) {
                return glm::dot(Vec3(sides_[patch].area), Vec3(sides_[side].area));
            };
            join(sides_[side], sides_[*std::ranges::max_element(patches, {}, agreement)]);
        }
    }

    static void join(Side& one, Side& other) {
        one.across = other.cell;
        other.across = one.cell;
    }

    std::vector<Loose> loose_sides() {
        // A gap of this share of a cell's depth is taken for rounding.
        constexpr double allowance = 0.01;
        std::vector<Loose> loose;
        std::uint32_t at = 0;
        const auto take = [&](std::span<const MeshIndex> corners) {
            if (corners.empty()) return;
            if (const Side& side = sides_[at]; side.across == CellSides::nothing)
                loose.push_back({{at, {corners.begin(), corners.end()}},
                                 {measure(corners).centre, side.area},
                                 2 * allowance * std::abs(side.reach)});
            ++at;
        };
        while (at < sides_.size()) {
            const MeshIndex cell = sides_[at].cell;
            std::uint32_t end = at;
            bool is_closed = true;
            for (; end < sides_.size() && sides_[end].cell == cell; ++end)
                is_closed = is_closed && sides_[end].across != CellSides::nothing;
            if (!is_closed && at >= first_patch_) take(outline_of(cell));
            if (!is_closed && at < std::min<std::size_t>(first_patch_, end))
                shapes_.for_each_side(cells_, cell, take);
            at = end;
        }
        return loose;
    }

    /// Whether the middle of one side lies on another.
    bool lies_on(const Loose& one, const Loose& other) {
        measure(other.open.corners);
        const Vec3 point = one.shape.centre;
        const double tolerance = std::max(one.tolerance, other.tolerance);
        if (dimension_ < 3) {
            const Vec3 edge = positions_.back() - positions_[0];
            const double along =
                dimension_ == 2 ? glm::dot(point - positions_[0], edge) / glm::dot(edge, edge) : 0;
            return along >= 0 && along <= 1 &&
                   glm::distance(point, positions_[0] + along * edge) <= tolerance;
        }
        const Vec3 normal = unit_or_zero(other.shape.area);
        Range turns;
        for (std::size_t i = 0; i < positions_.size(); ++i)
            turns.add(glm::dot(
                normal, glm::cross(positions_[i] - point, positions_[(i + 1) % positions_.size()] - point)));
        const double slack = 1e-4 * glm::length(other.shape.area);
        return std::abs(glm::dot(point - other.shape.centre, normal)) <= tolerance &&
               (turns.low > -slack || turns.high < slack);
    }

    /// Whether `other` is a patch or a larger side that `one` may lie on.
    bool may_lie_on(const Loose& one, const Loose& other) const {
        if (other.open.side >= first_patch_) return true;
        const auto rank = [](const Loose& side) {
            return std::pair(glm::length(side.shape.area), side.open.side);
        };
        return sides_[one.open.side].cell != sides_[other.open.side].cell && rank(one) < rank(other) &&
               glm::dot(one.shape.area, other.shape.area) < -0.9 * rank(one).first * rank(other).first;
    }

    void match_by_position() {
        std::vector<Loose> loose = loose_sides();
        if (loose.empty()) return;
        std::vector<Bounds> boxes(loose.size());
        for (std::size_t i = 0; i < loose.size(); ++i) {
            for (const MeshIndex corner : loose[i].open.corners) boxes[i].add(mesh_.point_at(corner));
            boxes[i] = boxes[i].grown(loose[i].tolerance);
        }
        const BoxTree tree(boxes);
        for (Loose& one : loose) {
            if (one.open.side >= first_patch_) break;
            Loose* host = nullptr;
            const Bounds near = Bounds{one.shape.centre, one.shape.centre}.grown(one.tolerance);
            tree.for_each_overlapping(near, [&](std::uint32_t i) {
                // Patches come last, and win.
                if ((host == nullptr || &loose[i] > host) && may_lie_on(one, loose[i]) &&
                    lies_on(one, loose[i]))
                    host = &loose[i];
            });
            if (host != nullptr) attach(one, *host);
        }
        for (Loose& one : loose) {
            if (!one.is_covered && one.open.side < first_patch_)
                found_.open_sides.push_back(std::move(one.open));
        }
    }

    void attach(Loose& one, Loose& host) {
        const MeshIndex cell = sides_[host.open.side].cell;
        sides_[one.open.side].across = cell;
        one.is_covered = host.is_covered = true;
        if (host.open.side >= first_patch_) return;
        split_sides_.push_back(side_of(cell, -one.shape.area, one.shape.centre - found_.centres[cell]));
        split_sides_.back().across = sides_[one.open.side].cell;
    }

    const CellMesh& mesh_;
    const Connectivity& cells_;
    int dimension_;
    CellSides& found_;
    std::vector<Side>& sides_ = found_.sides;  ///< Until the end, patches follow the cells' sides here.
    std::size_t first_patch_ = 0;
    std::vector<FaceKey> keys_;
    std::vector<Side> split_sides_;

    CellShapes shapes_;
    std::array<MeshIndex, 8> scratch_{};
    std::vector<Vec3> positions_;  ///< Of the corners that were last measured.
    std::vector<AreaElement> faces_;
};

}  // namespace

CellSides::CellSides(const CellMesh& mesh) {
    SideFinder(mesh, *this).find();
}

}  // namespace oscar::geometry
