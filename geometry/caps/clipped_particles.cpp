#include "geometry/caps/clipped_particles.hpp"

#include <numbers>

#include "geometry/caps/clipped_mesh.hpp"
#include "geometry/meshes/subset.hpp"
#include "geometry/modelling/box_tree.hpp"

namespace oscar::geometry {
namespace {

template <class T>
SharedArray<T> items_at(const SharedArray<T>& items, std::span<const std::uint32_t> indices) {
    if (items.empty()) return {};
    return array_of(indices.size(), [&](std::size_t i) { return items[indices[i]]; });
}

std::vector<Field> first_field_at(const ParticleSet& particles, std::span<const std::uint32_t> indices,
                                  bool on_cells) {
    if (particles.fields.empty() || particles.fields[0].width() != 1) return {};
    Field field{particles.fields[0].info, items_at(particles.fields[0].values, indices)};
    field.info.on_cells = on_cells;
    return {std::move(field)};
}

Subset particles_where(const ParticleSet& particles, const auto& is_chosen) {
    Marks marks(particles.points.size());
    for_each_item(particles.points.size(), [&](std::size_t i) {
        if (is_chosen(i)) marks.set(i);
    });
    return Subset(std::move(marks));
}

/// What is drawn of these particles, with no sticks yet.
ParticleSet particles_at(const ParticleSet& all, std::span<const std::uint32_t> sources) {
    return {{all.origin, items_at(all.points, sources), first_field_at(all, sources, false)},
            all.radius,
            items_at(all.radii, sources),
            items_at(all.colors, sources),
            std::nullopt,
            all.stick_radius};
}

std::vector<Bond> sticks_among(const ParticleSet& particles, const Subset& chosen) {
    std::vector<Bond> sticks;
    for (std::size_t i = 0; i < particles.stick_count(); ++i) {
        const auto [a, b] = (*particles.bonds)[i];
        if (chosen.contains(a) && chosen.contains(b))
            sticks.push_back({chosen.index_of(a), chosen.index_of(b)});
    }
    return sticks;
}

/// How far a particle reaches, with the ends of its sticks.
double reach_of_particle(const ParticleSet& particles, std::size_t index) {
    return std::max(particles.radius_at(index), particles.stick_count() > 0 ? particles.stick_radius : 0);
}

bool is_wholly_behind(const ParticleSet& particles, std::size_t index, const CutPlane& plane) {
    return plane.height_of(particles.points[index]) < -reach_of_particle(particles, index);
}

/// Makes a mesh in which each triangle has the colour of one particle.
class ParticleMesher {
public:
    ParticleMesher(const ParticleSet& particles, const CutPlane& plane, int segments)
        : particles_(particles), plane_(plane) {
        for (int i = 0; i < segments; ++i) {
            const double angle = 2 * std::numbers::pi * i / segments;
            circle_.emplace_back(std::cos(angle), std::sin(angle));
        }
    }

    /// The part of a sphere behind the plane, as rings from its rim to its far pole.
    void add_bowl(std::uint32_t particle) {
        const double radius = particles_.radius_at(particle);
        const Vec3 centre = particles_.points[particle];
        const double rim = std::acos(std::clamp(plane_.height_of(centre) / radius, -1.0, 1.0));
        const int bands =
            static_cast<int>(rim / (2 * std::numbers::pi) * static_cast<double>(circle_.size())) + 1;
        const glm::dmat2x3 axes = plane_.axes();
        for (int ring = 0; ring <= bands; ++ring) {
            const double angle = rim * ring / bands;
            const Vec3 along = -plane_.normal * std::cos(angle);
            const double across = std::sin(angle);
            for (const Vec2& direction : circle_) {
                const Vec3 normal = along + axes * direction * across;
                add_point(centre + normal * radius, normal);
            }
            if (ring > 0) join_last_rings(particle);
        }
    }

    /// A sphere's section, as coordinates in the plane and a radius.
    Vec3 disc_of(std::uint32_t particle) const {
        const Vec3 centre = particles_.points[particle];
        const double radius = particles_.radius_at(particle);
        const double height = plane_.height_of(centre);
        return {centre * plane_.axes(), std::sqrt(std::max(radius * radius - height * height, 0.0))};
    }

    /// The discs share their overlaps as in a power diagram, which is how their spheres meet.
    void add_discs(std::span<const std::uint32_t> crossed) {
        std::vector<Vec3> discs;
        std::vector<Bounds> boxes;
        for (const std::uint32_t particle : crossed) {
            const Vec3 disc = discs.emplace_back(disc_of(particle));
            boxes.push_back({{Vec2(disc) - disc.z, 0}, {Vec2(disc) + disc.z, 0}});
        }
        const BoxTree tree(boxes);
        const glm::dmat2x3 axes = plane_.axes();
        std::vector<Vec2> outline;
        for (std::size_t own = 0; own < discs.size(); ++own) {
            outline.clear();
            for (const Vec2& direction : circle_) outline.push_back(direction * discs[own].z);
            tree.for_each_overlapping(boxes[own], [&](std::size_t other) {
                if (other < own || discs[other] != discs[own]) trim(outline, discs[own], discs[other]);
            });
            for (const Vec2& point : outline)
                add_point(axes * (Vec2(discs[own]) + point) + plane_.normal * plane_.offset, plane_.normal);
            fill_last_points(outline.size(), crossed[own], false);
        }
    }

    /// A closed prism from a particle to the middle of its stick.
    void add_half_stick(std::uint32_t particle, std::uint32_t other) {
        const Vec3 start = particles_.points[particle];
        const Vec3 span = (Vec3(particles_.points[other]) - start) / 2.0;
        if (!std::isnormal(glm::length(span))) return;
        const glm::dmat2x3 axes = CutPlane{glm::normalize(span), 0}.axes();
        // It stops just short, so that each half has a section of its own.
        for (const double along : {0.0, 0.9995}) {
            for (const Vec2& direction : circle_)
                add_point(start + span * along + axes * direction * double{particles_.stick_radius},
                          axes * direction);
            fill_last_points(circle_.size(), particle, along == 0);
        }
        join_last_rings(particle);
    }

    TriangleMesh finish() {
        TriangleMesh mesh{{particles_.origin, std::move(points_), first_field_at(particles_, sources_, true)},
                          std::move(triangles_),
                          std::move(normals_)};
        mesh.normal_corners = mesh.triangles;
        if (!particles_.colors.empty())
            mesh.colors = array_of(3 * sources_.size(),
                                   [&](std::size_t i) { return particles_.colors[sources_[i / 3]]; });
        return mesh;
    }

private:
    /// Cuts from a convex outline round the middle of its disc what belongs to another disc.
    static void trim(std::vector<Vec2>& outline, const Vec3& own, const Vec3& other) {
        const Vec2 apart = Vec2(other) - Vec2(own);
        const double limit = (glm::dot(apart, apart) + own.z * own.z - other.z * other.z) / 2;
        if (limit > own.z * glm::length(apart)) return;
        std::vector<Vec2> rest;
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const Vec2& next = outline[(i + 1) % outline.size()];
            const double here = glm::dot(outline[i], apart) - limit;
            const double there = glm::dot(next, apart) - limit;
            if (here < 0) rest.push_back(outline[i]);
            if ((here < 0) != (there < 0)) rest.push_back(glm::mix(outline[i], next, here / (here - there)));
        }
        outline = std::move(rest);
    }

    void add_point(const Vec3& point, const Vec3& normal) {
        points_.emplace_back(point);
        normals_.emplace_back(normal);
    }
    void add_triangle(std::size_t a, std::size_t b, std::size_t c, std::uint32_t particle) {
        triangles_.push_back(
            {static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b), static_cast<std::uint32_t>(c)});
        sources_.push_back(particle);
    }
    void fill_last_points(std::size_t count, std::uint32_t particle, bool is_reversed) {
        const std::size_t first = points_.size() - count;
        for (std::size_t i = first + 2; i < points_.size(); ++i)
            add_triangle(first, is_reversed ? i : i - 1, is_reversed ? i - 1 : i, particle);
    }
    void join_last_rings(std::uint32_t particle) {
        const std::size_t upper = points_.size() - circle_.size();
        const std::size_t lower = upper - circle_.size();
        for (std::size_t i = 0; i < circle_.size(); ++i) {
            const std::size_t next = (i + 1) % circle_.size();
            if (points_[lower + i] != points_[lower + next])
                add_triangle(lower + i, lower + next, upper + next, particle);
            add_triangle(lower + i, upper + next, upper + i, particle);
        }
    }

    const ParticleSet& particles_;
    CutPlane plane_;
    std::vector<Vec2> circle_;
    std::vector<Vec3f> points_;
    std::vector<Vec3f> normals_;
    std::vector<Triangle> triangles_;
    std::vector<std::uint32_t> sources_;
};

/// Fewer for more particles. It does not go by how many are cut, which changes as a plane moves.
int segments_for(const ParticleSet& particles) {
    return static_cast<int>(
               std::clamp(750 / std::cbrt(static_cast<double>(particles.points.size())), 12.0, 128.0)) /
           2 * 2;
}

TriangleMesh cut_sticks(const ParticleSet& particles, const CutPlane& plane, bool has_caps) {
    if (particles.stick_count() == 0) return {};
    ParticleMesher mesher(particles, plane, std::clamp(segments_for(particles) / 2, 6, 32));
    for (const auto& [a, b] : *particles.bonds) {
        const double lowest =
            std::min(plane.height_of(particles.points[a]), plane.height_of(particles.points[b]));
        if (lowest > particles.stick_radius ||
            (is_wholly_behind(particles, a, plane) && is_wholly_behind(particles, b, plane)))
            continue;
        mesher.add_half_stick(a, b);
        mesher.add_half_stick(b, a);
    }
    const TriangleMesh sticks = mesher.finish();
    // Their caps lie under the spheres' discs.
    const PlaneSides sides(sticks, {plane.normal, plane.offset - 0.01 * particles.stick_radius});
    return joined_meshes(part_behind(sides), has_caps ? cap_mesh_of(sides) : TriangleMesh());
}

}  // namespace

ParticleSet particles_behind(const ParticleSet& particles, const CutPlane& plane) {
    const Subset kept =
        particles_where(particles, [&](std::size_t i) { return is_wholly_behind(particles, i, plane); });
    ParticleSet behind = particles_at(particles, kept.items());
    if (particles.bonds) behind.bonds = sticks_among(particles, kept);
    return behind;
}

TriangleMesh cut_particles(const ParticleSet& particles, const CutPlane& plane, bool has_caps) {
    const Buffer<std::uint32_t> crossed = indices_where(particles.points.size(), [&](std::size_t i) {
        return !is_wholly_behind(particles, i, plane) && particles.radius_at(i) > 0 &&
               plane.height_of(particles.points[i]) < particles.radius_at(i);
    });
    ParticleMesher mesher(particles, plane, segments_for(particles));
    for (const std::uint32_t particle : crossed) mesher.add_bowl(particle);
    if (has_caps) mesher.add_discs(crossed);
    return joined_meshes(mesher.finish(), cut_sticks(particles, plane, has_caps));
}

ParticleSet lines_behind(const ParticleSet& particles, const CutPlane& plane) {
    const auto height_of = [&](std::size_t i) { return plane.height_of(particles.points[i]); };
    const Subset kept = particles_where(particles, [&](std::size_t i) { return height_of(i) < 0; });
    std::vector<std::uint32_t> sources = kept.items().to_vector();
    std::vector<Vec3f> points = items_at(particles.points, sources).to_vector();
    std::vector<Bond> sticks = sticks_among(particles, kept);
    for (std::size_t i = 0; i < particles.stick_count(); ++i) {
        const auto [a, b] = (*particles.bonds)[i];
        const double along = height_of(a) / (height_of(a) - height_of(b));
        if (kept.contains(a) == kept.contains(b) || std::isnan(along)) continue;
        sticks.push_back(
            {kept.index_of(kept.contains(a) ? a : b), static_cast<std::uint32_t>(points.size())});
        sources.push_back(along < 0.5 ? a : b);
        points.emplace_back(glm::mix(Vec3(particles.points[a]), Vec3(particles.points[b]), along));
    }
    ParticleSet lines = particles_at(particles, sources);
    lines.points = std::move(points);
    if (particles.bonds) lines.bonds = std::move(sticks);
    return lines;
}

}  // namespace oscar::geometry
