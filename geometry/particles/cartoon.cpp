#include "geometry/particles/cartoon.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/for_each_block.hpp"
#include "geometry/chemistry/backbone.hpp"
#include "geometry/meshes/normals.hpp"
#include "geometry/recipes/shown_field.hpp"

namespace oscar::geometry {
namespace {

// Half of each width, in angstroms.
constexpr Vec2 coil_size{0.3, 0.3};
constexpr Vec2 helix_size{1.2, 0.26};
constexpr Vec2 sheet_size{1.0, 0.26};
constexpr Vec2 nucleic_size{0.85, 0.85};
constexpr double arrow_width = 1.75;
constexpr double rung_radius = 0.42;

/// The part of `vector` across `direction`, as a unit vector.
Vec3 across(const Vec3& vector, const Vec3& direction) {
    const Vec3 rest = vector - direction * glm::dot(vector, direction);
    return glm::length(rest) > 1e-6 ? glm::normalize(rest) : perpendicular(direction);
}

Vec3 unit_or(const Vec3& vector, const Vec3& otherwise) {
    return glm::length(vector) > 1e-9 ? glm::normalize(vector) : otherwise;
}

/// Sweeps a rounded rectangle along paths.
class Sweeper {
public:
    explicit Sweeper(std::uint32_t sides) : sides_(sides) {}

    /// A `squareness` of 0 is an ellipse.
    void add_ring(const Vec3& centre, const Vec3& along, const Vec3& side, const Vec2& size,
                  double squareness, std::uint32_t atom) {
        const Vec3 wide = across(side, along);
        const Vec3 thin = glm::cross(along, wide);
        const auto first = static_cast<std::uint32_t>(points_.size());
        for (std::uint32_t i = 0; i < sides_; ++i) {
            const double angle = 2 * std::numbers::pi * (i + 0.5) / sides_;
            const Vec2 round(std::cos(angle), std::sin(angle));
            const Vec2 corner =
                size * glm::sign(round) * glm::pow(glm::abs(round), Vec2(1 - 0.8 * squareness));
            points_.push_back(centre + wide * corner.x + thin * corner.y);
            const std::uint32_t next = (i + 1) % sides_;
            if (is_open_) {
                triangles_.push_back({first - sides_ + i, first - sides_ + next, first + next});
                triangles_.push_back({first - sides_ + i, first + next, first + i});
            }
        }
        sources_.resize(points_.size(), atom);
        if (!std::exchange(is_open_, true)) cap(false);
    }

    void end_path() {
        cap(true);
        is_open_ = false;
    }

    TriangleMesh finish(const ParticleSet& atoms) {
        constexpr double crease_degrees = 55;
        TriangleMesh mesh{{}, std::move(triangles_)};
        mesh.set_points(points_);
        take_colors(mesh, atoms, sources_);
        return mesh.points.empty() ? std::move(mesh) : with_normals(std::move(mesh), crease_degrees);
    }

private:
    void cap(bool is_end) {
        const auto first = static_cast<std::uint32_t>(points_.size()) - sides_;
        for (std::uint32_t i = 1; i + 1 < sides_; ++i)
            triangles_.push_back({first, first + i + (is_end ? 0 : 1), first + i + (is_end ? 1 : 0)});
    }

    std::uint32_t sides_;
    std::vector<Vec3> points_;
    std::vector<Triangle> triangles_;
    std::vector<std::uint32_t> sources_;
    bool is_open_ = false;
};

/// A control point of the ribbon's spline, at one residue.
struct SplinePoint {
    Vec3 position;
    Vec3 side;
    double helix;
    double sheet;
};

class SegmentDrawer {
public:
    SegmentDrawer(const ParticleSet& atoms, const BackboneSegment& segment, double scale)
        : atoms_(atoms), segment_(segment), scale_(scale) {
        const Field* helices = atoms.find_field("helix share");
        const Field* sheets = atoms.find_field("sheet share");
        for (const BackboneResidue& link : segment)
            spline_.push_back({atoms.position(link.guide), Vec3(0), helices->scalar_at(link.guide),
                               sheets->scalar_at(link.guide)});
        find_sides();
        flatten_sheets();
    }

    void draw(Sweeper& sweeper, int rings_per_residue) const {
        const int last = static_cast<int>(spline_.size()) - 1;
        for (int i = 0; i < last; ++i) {
            // How much this stretch is an arrow's head, which starts with a step.
            const double head =
                std::min(at(i).sheet, at(i + 1).sheet) * (i + 1 == last ? 1 : 1 - at(i + 2).sheet);
            if (head > 0.01) add_ring(sweeper, i, 0, 0);
            for (int ring = 0; ring < rings_per_residue + (i + 1 == last ? 1 : 0); ++ring)
                add_ring(sweeper, i,
                         std::max(static_cast<double>(ring) / rings_per_residue, head > 0.01 ? 0.02 : 0),
                         head);
        }
        if (last > 0) sweeper.end_path();
        for (int i = 0; is_nucleic() && i <= last; ++i) add_rung(sweeper, segment_[i]);
    }

private:
    bool is_nucleic() const { return segment_[0].residue.kind == ResidueKind::nucleic; }
    const SplinePoint& at(int i) const {
        return spline_[std::clamp(i, 0, static_cast<int>(spline_.size()) - 1)];
    }

    /// The ribbon lies in the plane of the peptide bonds, whose flips it ignores.
    void find_sides() {
        const AtomNames names(atoms_);
        const int count = static_cast<int>(spline_.size());
        for (int i = 0; i < count; ++i) {
            const Vec3 along = unit_or(at(i + 1).position - at(i - 1).position, {1, 0, 0});
            const auto carbon = names.find(segment_[i].residue, {"C"});
            const auto oxygen = names.find(segment_[i].residue, {"O", "OT1", "OC1", "O1"});
            Vec3 side = carbon && oxygen ? atoms_.position(*oxygen) - atoms_.position(*carbon)
                                         : glm::cross(at(i).position - at(i - 1).position,
                                                      at(i + 1).position - at(i).position);
            if (i > 0 && (is_nucleic() || glm::length(side) < 1e-6)) side = at(i - 1).side;
            side = across(side, along);
            spline_[i].side = i > 0 && glm::dot(side, at(i - 1).side) < 0 ? -side : side;
        }
    }

    /// A strand zigzags, which would make its arrow ripple.
    void flatten_sheets() {
        std::vector<SplinePoint> flat = spline_;
        for (int i = 1; i + 1 < std::ssize(flat); ++i) {
            const double fraction = is_nucleic() ? 0.25 : 0.5 * at(i).sheet;
            flat[i].position =
                glm::mix(at(i).position, (at(i - 1).position + at(i + 1).position) / 2.0, fraction);
            flat[i].side = glm::mix(at(i).side, (at(i - 1).side + at(i + 1).side) / 2.0, fraction);
        }
        spline_ = std::move(flat);
    }

    /// `t` of the way from station `i` to the next, on a cubic that is taut enough to keep a helix round.
    void add_ring(Sweeper& sweeper, int i, double t, double head) const {
        const auto velocity = [&](int k) {
            return (at(k + 1).position - at(k - 1).position) * (0.55 + 0.35 * at(k).helix);
        };
        const Vec3 span = at(i + 1).position - at(i).position;
        const Vec3 square = 3.0 * span - 2.0 * velocity(i) - velocity(i + 1);
        const Vec3 cube = velocity(i) + velocity(i + 1) - 2.0 * span;
        const Vec3 centre = at(i).position + t * (velocity(i) + t * (square + t * cube));
        const Vec3 along = unit_or(velocity(i) + t * (2.0 * square + 3 * t * cube), {1, 0, 0});

        const double eased = t * t * (3 - 2 * t);
        const double helix = std::lerp(at(i).helix, at(i + 1).helix, eased);
        // A sheet has ended at its arrow's tip, and begins abruptly.
        const double sheet = std::min(at(i).sheet, at(i + 1).sheet);
        Vec2 size = coil_size + (helix_size - coil_size) * helix + (sheet_size - coil_size) * sheet;
        size.x = std::lerp(size.x, std::lerp(arrow_width, coil_size.x, t), head);
        sweeper.add_ring(centre, along, glm::mix(at(i).side, at(i + 1).side, eased),
                         (is_nucleic() ? nucleic_size : size) * scale_, sheet * (1 - head * t) + 0.45 * helix,
                         segment_[t < 0.5 ? i : i + 1].guide);
    }

    void add_rung(Sweeper& sweeper, const BackboneResidue& link) const {
        const AtomNames names(atoms_);
        const auto tip = names.find(link.residue, {"N9"}) ? names.find(link.residue, {"N1"})
                                                          : names.find(link.residue, {"N3"});
        if (!tip) return;
        const Vec3 start = spline_[&link - segment_.data()].position;
        const Vec3 end = atoms_.position(*tip);
        const Vec3 along = unit_or(end - start, {1, 0, 0});
        const double radius = rung_radius * scale_;
        sweeper.add_ring(start, along, perpendicular(along), Vec2(radius), 0, link.guide);
        for (const double angle : {0.0, 0.5, 1.0, 1.4})
            sweeper.add_ring(end + along * (radius * std::sin(angle)), along, perpendicular(along),
                             Vec2(radius * std::cos(angle)), 0, link.guide);
        sweeper.end_path();
    }

    const ParticleSet& atoms_;
    const BackboneSegment& segment_;
    double scale_;
    std::vector<SplinePoint> spline_;
};

}  // namespace

void take_colors(TriangleMesh& mesh, const ParticleSet& atoms, const std::vector<std::uint32_t>& sources) {
    if (atoms.fields.empty()) return;
    const Field& shown = atoms.fields[0];
    if (shown.info.name != shown_values && shown.info.name != shown_categories) return;
    if (!shown.info.is_discrete()) {
        mesh.fields = {shown.gathered_scalars(sources, false)};
        return;
    }
    // Categories cannot be interpolated, so each triangle gets a single one.
    std::vector<std::uint32_t> by_triangle(mesh.triangles.size());
    for_each_item(by_triangle.size(), [&](std::size_t i) {
        const Triangle& corners = mesh.triangles[i];
        by_triangle[i] =
            sources[shown.scalar_at(sources[corners[1]]) == shown.scalar_at(sources[corners[2]]) &&
                            sources[corners[0]] > sources[corners[1]]
                        ? corners[1]
                        : corners[0]];
    });
    mesh.fields = {shown.gathered_scalars(by_triangle, true)};
}

TriangleMesh cartoon_of(const ParticleSet& atoms, double scale) {
    const std::vector<BackboneSegment> segments = backbone_segments_of(atoms);
    std::size_t residues = 0;
    for (const BackboneSegment& segment : segments) residues += segment.size();
    const bool is_large = residues > 3000;
    Sweeper sweeper(is_large ? 8 : 16);
    for (const BackboneSegment& segment : segments)
        SegmentDrawer(atoms, segment, scale).draw(sweeper, is_large ? 4 : 12);
    return sweeper.finish(atoms);
}

}  // namespace oscar::geometry
