#include <algorithm>
#include <map>
#include <numbers>

#include "geometry/meshes/mesh_edges.hpp"
#include "geometry/modelling/solid_surface.hpp"
#include "geometry/proximity/tabulated_shape.hpp"
#include "geometry/shapes/shapes.hpp"

namespace oscar::geometry {
namespace {

// These functions measure from the origin.

Vec3 nearest_on_segment(const Vec3& from, const Vec3& to) {
    const Vec3 along = to - from;
    return from + along * std::clamp(-glm::dot(from, along) / (glm::dot(along, along) + 1e-300), 0.0, 1.0);
}

Proximity to_triangle(const std::array<Vec3, 3>& corners) {
    const Vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    Proximity best;
    for (std::size_t i = 0; i < 3; ++i) {
        const Vec3& from = corners.at(i);
        const Vec3& to = corners.at((i + 1) % 3);
        if (glm::dot(glm::cross(from, to - from), normal) > 0) continue;
        const Vec3 way = nearest_on_segment(from, to);
        if (const double distance = glm::length(way); distance < best.distance) best = {way, distance};
    }
    if (best.distance < infinity) return best;
    const Vec3 way = normal * (glm::dot(corners[0], normal) / glm::dot(normal, normal));
    return {way, glm::length(way)};
}

/// Newton's method on the Lagrange multiplier, which rises steadily to its root from this start.
Proximity to_ellipsoid(const Vec3& centre, const Vec3& radii) {
    constexpr int max_steps = 60;
    const Vec3 squares = glm::max(radii * radii, 1e-100);
    if (glm::dot(centre / squares, centre) <= 1) return {unit_or_zero(centre / squares), 0};
    const Vec3 weights = magnitudes(centre) * radii;
    const Vec3 starts = weights - squares;
    double multiplier = std::max({starts.x, starts.y, starts.z, 0.0});
    for (int step = 0; step < max_steps; ++step) {
        const Vec3 ratios = weights / (squares + multiplier);
        const double excess = glm::dot(ratios, ratios) - 1;
        if (excess < 1e-14) break;
        multiplier += excess / (2 * glm::dot(ratios, ratios / (squares + multiplier)));
    }
    const Vec3 way = centre * multiplier / (squares + multiplier);
    return {way, glm::length(way)};
}

Proximity to_ball(const Vec3& centre, const Vec3& radii) {
    if (!are_same_scale(radii.x, radii.y) || !are_same_scale(radii.x, radii.z))
        return to_ellipsoid(centre, radii);
    const double distance = std::max(glm::length(centre) - radii.x, 0.0);
    return {unit_or_zero(centre) * (distance > 0 ? distance : 1), distance};
}

/// A stick is a ball that slides along a segment.
Proximity to_stick(const Vec3& from, const Vec3& to, const Vec3& radii) {
    constexpr int golden_steps = 45;
    if (are_same_scale(radii.x, radii.y) && are_same_scale(radii.x, radii.z))
        return to_ball(nearest_on_segment(from, to), radii);
    // The distance is convex along the segment, so a golden-section search finds its least.
    const auto at = [&](double fraction) { return to_ellipsoid(glm::mix(from, to, fraction), radii); };
    Range span{0, 1};
    for (int step = 0; step < golden_steps; ++step) {
        const double reach = (span.high - span.low) / std::numbers::phi;
        if (at(span.high - reach).distance < at(span.low + reach).distance) {
            span.high = span.low + reach;
        } else {
            span.low = span.high - reach;
        }
    }
    return at(span.high);
}

/// A shape that is made of many small items.
class SearchedShape : public ProximityShape {
public:
    const ProximityShape& in_crowd(const Placement& placement) const override {
        constexpr std::size_t max_tables = 64;
        constexpr double steps_in_doubling = 3;
        const Vec3& scales = placement.scales;
        if (placement.shear || std::min({scales.x, scales.y, scales.z}) <= 0) return *this;
        if (last_table_ != nullptr &&
            glm::all(glm::lessThan(magnitudes(scales - last_scales_), 1e-9 * scales)))
            return *last_table_;
        // Birds that differ a little, or beat their wings, share a few tables.
        const Vec3 steps = glm::round(glm::log2(scales / scales.x) * steps_in_doubling);
        const std::pair key(steps.y, steps.z);
        if (tables_.size() == max_tables && !tables_.contains(key)) return *this;
        last_scales_ = scales;
        last_table_ = &tables_.try_emplace(key, *this, glm::exp2(steps / steps_in_doubling)).first->second;
        return *last_table_;
    }

protected:
    virtual std::size_t item_count() const = 0;
    virtual Bounds item_box(std::size_t item) const = 0;

    const BoxTree& tree() const {
        if (tree_) return *tree_;
        std::vector<Bounds> boxes(item_count());
        for (std::size_t i = 0; i < boxes.size(); ++i) boxes[i] = item_box(i);
        return tree_.emplace(boxes);
    }

    /// The nearest of what `measure` gives for the items. `point` is in the stretched shape's coordinates.
    Proximity search(const Mat3& stretch, const Vec3& point, double limit, const auto& measure) const {
        constexpr int searches_worth_a_tree = 8;
        const Mat3 sizes = magnitudes(stretch);
        const auto square_to = [&](const Bounds& box) {
            const Vec3 gap = glm::max(
                magnitudes(stretch * box.centre() - point) - sizes * (box.high - box.low) * 0.5, 0.0);
            return glm::dot(gap, gap) * (1 - 1e-9);
        };
        Proximity best;
        std::size_t best_item = 0;
        double square_limit = limit * limit;
        const auto visit = [&](std::size_t item) {
            const Proximity found = measure(item);
            // Ties go by the order of the items, so that the tree makes no difference.
            if (std::pair(found.distance, item) >= std::pair(best.distance, best_item)) return;
            best = found;
            best_item = item;
            square_limit = std::min(square_limit, found.distance * found.distance);
        };
        // Data that changes at each tick may be asked only once or twice.
        if (tree_ || ++searches_ > searches_worth_a_tree) {
            tree().search_nearest(square_to, square_limit, visit);
        } else {
            for (std::size_t item = 0; item < item_count(); ++item) {
                if (square_to(item_box(item)) <= square_limit) visit(item);
            }
        }
        return best;
    }

private:
    mutable std::optional<BoxTree> tree_;
    mutable int searches_ = 0;
    mutable std::map<std::pair<double, double>, TabulatedShape> tables_;  ///< By their proportions.
    mutable const TabulatedShape* last_table_ = nullptr;
    mutable Vec3 last_scales_{0};
};

class SearchedMesh final : public SearchedShape {
public:
    explicit SearchedMesh(TriangleMesh mesh) : mesh_(std::move(mesh)) {
        if (!mesh_.triangles.empty()) bounds = mesh_.bounds();
    }

    bool is_open_mesh() const override { return closure() == Closure::open; }

    Proximity nearest(const Placement& placement, const Vec3& position, double limit) const override {
        const Mat3 stretch = placement.stretch();
        const Vec3 point = placement.unturned(position);
        const bool is_inside = contains(glm::inverse(stretch) * point);
        const Proximity found = search(stretch, point, is_inside ? infinity : limit, [&](std::size_t item) {
            std::array<Vec3, 3> moved = corners(item);
            for (Vec3& corner : moved) corner = stretch * corner - point;
            return to_triangle(moved);
        });
        const Vec3 offset = placement.axes * found.offset;
        return is_inside ? Proximity{-unit_or_zero(offset), 0} : Proximity{offset, found.distance};
    }

private:
    enum class Closure : std::uint8_t { open, wound_alike, wound_either_way };

    std::array<Vec3, 3> corners(std::size_t item) const {
        const auto [a, b, c] = mesh_.triangles[item];
        return {mesh_.position(a), mesh_.position(b), mesh_.position(c)};
    }
    std::size_t item_count() const override { return mesh_.triangles.size(); }
    Bounds item_box(std::size_t item) const override { return box_around(corners(item)); }

    Closure closure() const {
        if (closure_) return *closure_;
        facets_ = facets_of({{mesh_.origin, mesh_.points}, mesh_.triangles});
        const std::optional<double> volume = facets_.volume();
        if (volume < 0.0 && volume) facets_.turn_inside_out();
        const auto is_paired = [](const MeshEdge& edge) { return edge.face_count % 2 == 0; };
        // Faces that are wound either way may add up to no volume at all.
        if (mesh_.is_cut_from_solids ||
            (volume && std::abs(*volume) > 1e-9 * facets_.area() * bounds.radius()))
            return closure_.emplace(Closure::wound_alike);
        return closure_.emplace(std::ranges::all_of(edges_of(mesh_), is_paired) ? Closure::wound_either_way
                                                                                : Closure::open);
    }

    /// A flattened shape gives a point that is not finite, and has no inside.
    bool contains(const Vec3& point) const {
        if (!boxes_overlap(bounds, {point, point}) || closure() == Closure::open) return false;
        const SolidSurface surface(facets_, tree(), 1e-9 * bounds.radius());
        return closure() == Closure::wound_alike ? surface.contains(point) : surface.encloses(point);
    }

    TriangleMesh mesh_;
    mutable std::optional<Closure> closure_;
    mutable Facets facets_;  ///< Made along with `closure_`.
};

/// Its items are the spheres, and then the sticks.
class SearchedParticles final : public SearchedShape {
public:
    explicit SearchedParticles(ParticleSet particles) : particles_(std::move(particles)) {
        bounds = particles_.bounds().grown(std::max(particles_.radius, particles_.stick_radius));
    }

    Proximity nearest(const Placement& placement, const Vec3& position, double limit) const override {
        const Mat3 stretch = placement.stretch();
        const Vec3 point = placement.unturned(position);
        const Proximity found = search(stretch, point, limit, [&](std::size_t item) {
            const auto [from, to, radius] = capsule(item);
            const Vec3 radii = placement.scales * radius;
            return from == to ? to_ball(stretch * from - point, radii)
                              : to_stick(stretch * from - point, stretch * to - point, radii);
        });
        return {placement.axes * found.offset, found.distance};
    }

private:
    std::tuple<Vec3, Vec3, double> capsule(std::size_t item) const {
        const std::size_t spheres = particles_.points.size();
        if (item < spheres)
            return {particles_.position(item), particles_.position(item), particles_.radius_at(item)};
        const auto [from, to] = particles_.bonds.value()[item - spheres];
        return {particles_.position(from), particles_.position(to), particles_.stick_radius};
    }
    std::size_t item_count() const override { return particles_.points.size() + particles_.stick_count(); }
    Bounds item_box(std::size_t item) const override {
        const auto [from, to, radius] = capsule(item);
        return Bounds{glm::min(from, to), glm::max(from, to)}.grown(radius);
    }

    ParticleSet particles_;
};

}  // namespace

ProximityShapePtr searched_shape(const Geometry& geometry) {
    if (const auto* particles = geometry.get_if<ParticleSet>())
        return std::make_shared<SearchedParticles>(*particles);
    if (const auto* mesh = geometry.get_if<TriangleMesh>()) return std::make_shared<SearchedMesh>(*mesh);
    const Bounds all = geometry.common().bounds();
    if (all.empty()) return std::make_shared<SearchedMesh>(TriangleMesh());
    TriangleMesh box = BoxSource{all.high - all.low}.build().as<TriangleMesh>();
    box.origin = all.centre();
    return std::make_shared<SearchedMesh>(std::move(box));
}

}  // namespace oscar::geometry
