#include "geometry/modelling/solids.hpp"

#include <algorithm>
#include <numeric>

#include "base/interrupt.hpp"
#include "geometry/modelling/solid_surface.hpp"

namespace oscar::geometry {
namespace {

/// The tolerance allows for points that have been rounded to floats.
double tolerance_within(const Bounds& box) {
    return 5e-7 * box.radius();
}

/// Adds a fragment of one of the triangles of `whole`, with what its corners carry.
void add_fragment(Facets& kept, const Facets& whole, std::size_t triangle, const Fragment& fragment) {
    const auto [a, b, c] = whole.corners(triangle);
    const Vec3 normal = whole.normal_of(triangle);
    const auto first = static_cast<std::uint32_t>(kept.points.size());
    kept.points.insert(kept.points.end(), fragment.begin(), fragment.end());
    for (std::uint32_t fan = 2; fan < fragment.size(); ++fan) {
        kept.triangles.push_back({first, first + fan - 1, first + fan});
        for (const std::uint32_t corner : kept.triangles.back()) {
            const Vec3& p = kept.points[corner];
            const Vec3f barycentric =
                normal * Mat3(glm::cross(b - p, c - p), glm::cross(c - p, a - p), glm::cross(a - p, b - p)) /
                glm::dot(normal, normal);
            const auto mixed = [&]<class Real, class T>(const std::vector<T>& values, const Real& /*type*/) {
                return Real(values[3 * triangle]) * barycentric.x +
                       Real(values[3 * triangle + 1]) * barycentric.y +
                       Real(values[3 * triangle + 2]) * barycentric.z;
            };
            if (!whole.normals.empty()) kept.normals.push_back(mixed(whole.normals, Vec3f()));
            if (!whole.uvs.empty()) kept.uvs.push_back(mixed(whole.uvs, Vec2f()));
            if (!whole.colors.empty())
                kept.colors.emplace_back(glm::clamp(mixed(whole.colors, glm::vec4()) + 0.5F, 0.0F, 255.0F));
        }
    }
}

std::vector<Bounds> boxes_of_solids(std::span<const Facets> solids) {
    std::vector<Bounds> boxes(solids.size());
    std::ranges::transform(solids, boxes.begin(), &Facets::bounds);
    return boxes;
}

/// Cuts each solid's faces by the solids that they come near, and keeps those that bound the result. No face
/// is cut twice by one solid, nor looked at again for a solid far away.
class SetOperator {
public:
    SetOperator(SetOperation operation, std::span<const Facets> solids)
        : operation_(operation),
          solids_(solids),
          boxes_(boxes_of_solids(solids)),
          box_tree_(boxes_),
          trees_(solids.size()) {
        Bounds all;
        for (const Bounds& box : boxes_) all.add(box);
        widest_tolerance_ = tolerance_within(all);
    }

    Facets surface_from(std::size_t solid) {
        const Facets& whole = solids_[own_ = solid];
        last_remover_.reset();
        Facets kept;
        for (std::size_t triangle = 0; triangle < whole.triangles.size(); ++triangle) {
            check_interrupt();
            normal_ = unit_or_zero(whole.normal_of(triangle));
            if (normal_ == Vec3(0)) continue;
            const std::array<Vec3, 3> corners = whole.corners(triangle);
            const Fragment face(corners.begin(), corners.end());
            // Adjacent faces are usually removed by the same solid, so that one is tried first.
            if (last_remover_ && clip_against({face}, *last_remover_).empty()) continue;
            last_remover_.reset();
            for (const Fragment& fragment : surviving_fragments(face))
                add_fragment(kept, whole, triangle, fragment);
        }
        if (operation_ == SetOperation::subtract && solid > 0) kept.turn_inside_out();
        kept.weld();
        return kept;
    }

private:
    /// Whether a piece bounds the result. Of two coincident faces, the earlier solid's is kept.
    bool is_kept(Containment containment, std::size_t other) const {
        if (operation_ == SetOperation::subtract && own_ == 0)
            return containment == Containment::outside || containment == Containment::coplanar_opposite;
        if (operation_ == SetOperation::subtract && other == 0) return containment == Containment::inside;
        if (containment == Containment::coplanar_same) return own_ < other;
        return containment ==
               (operation_ == SetOperation::intersect ? Containment::inside : Containment::outside);
    }

    /// What one other solid leaves of some fragments.
    std::vector<Fragment> clip_against(std::vector<Fragment> fragments, std::size_t other) {
        Bounds both = boxes_[own_];
        both.add(boxes_[other]);
        const double tolerance = tolerance_within(both);
        const Bounds reach = boxes_[other].grown(tolerance);
        std::vector<Fragment> left;
        for (Fragment& whole : fragments) {
            if (!boxes_overlap(box_around(whole), reach)) {
                if (is_kept(Containment::outside, other)) left.push_back(std::move(whole));
                continue;
            }
            std::optional<BoxTree>& tree = trees_[other];
            if (!tree) tree = tree_of_triangles(solids_[other]);
            const SolidSurface surface(solids_[other], *tree, tolerance);
            for (Fragment& piece : surface.cut(whole, normal_)) {
                if (is_kept(surface.classify(piece, normal_), other)) left.push_back(std::move(piece));
            }
        }
        return left;
    }

    /// The solids to test a face against: those that it must be inside, and those that it comes near.
    std::vector<std::size_t> solids_to_test(const Fragment& face) const {
        const std::size_t enclosing = operation_ == SetOperation::intersect
                                          ? solids_.size()
                                          : (operation_ == SetOperation::subtract ? 1 : 0);
        std::vector<std::size_t> other_solids(enclosing);
        std::iota(other_solids.begin(), other_solids.end(), 0);
        box_tree_.for_each_overlapping(box_around(face).grown(widest_tolerance_), [&](std::size_t other) {
            if (other >= enclosing) other_solids.push_back(other);
        });
        std::erase(other_solids, own_);
        return other_solids;
    }

    std::vector<Fragment> surviving_fragments(const Fragment& face) {
        constexpr std::size_t max_at_once = 4;
        const std::vector<std::size_t> other_solids = solids_to_test(face);
        std::vector<Bounds> boxes(other_solids.size());
        std::ranges::transform(other_solids, boxes.begin(), [&](std::size_t other) { return boxes_[other]; });
        if (const auto halves = halves_if_crowded(face, boxes, max_at_once, tolerance_within(boxes_[own_]))) {
            std::vector<Fragment> left = surviving_fragments(halves->front());
            std::ranges::move(surviving_fragments(halves->back()), std::back_inserter(left));
            return left;
        }
        std::vector<Fragment> left{face};
        for (const std::size_t other : other_solids) {
            left = clip_against(std::move(left), other);
            if (!left.empty()) continue;
            last_remover_ = other;
            break;
        }
        return left;
    }

    SetOperation operation_;
    std::span<const Facets> solids_;
    std::vector<Bounds> boxes_;
    BoxTree box_tree_;
    std::vector<std::optional<BoxTree>> trees_;
    double widest_tolerance_ = 0;

    // The state for the face that is being processed.
    std::size_t own_ = 0;
    Vec3 normal_{0};
    std::optional<std::size_t> last_remover_;
};

}  // namespace

bool face_outwards(Facets& facets) {
    if (const std::optional<double> volume = facets.volume()) {
        if (*volume < 0) facets.turn_inside_out();
        return true;
    }
    const BoxTree tree = tree_of_triangles(facets);
    const SolidSurface whole(facets, tree, tolerance_within(facets.bounds()));
    std::array<Facets, 2> sides;
    for (std::size_t triangle = 0; triangle < facets.triangles.size(); ++triangle) {
        const std::array<Vec3, 3> corners = facets.corners(triangle);
        if (facets.normal_of(triangle) != Vec3(0))
            add_fragment(sides.at(whole.faces_inwards(triangle) ? 1 : 0), facets, triangle,
                         {corners.begin(), corners.end()});
    }
    sides[1].turn_inside_out();
    sides[0].append(std::move(sides[1]));
    facets = std::move(sides[0]);
    return facets.volume().has_value();
}

Facets combined(SetOperation operation, std::span<const Facets> solids) {
    SetOperator work(operation, solids);
    Facets result;
    for (std::size_t solid = 0; solid < solids.size(); ++solid) result.append(work.surface_from(solid));
    result.weld();
    return result;
}

}  // namespace oscar::geometry
