#include "renderers/lines/line_drawing.hpp"

#include <fmt/core.h>

#include <numbers>

#include "base/interrupt.hpp"
#include "geometry/meshes/mesh_edges.hpp"
#include "geometry/store/geometry_store.hpp"
#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// Draws those parts of lines that rays from the camera can reach.
class HiddenLineDrawer {
public:
    explicit HiddenLineDrawer(const Surfaces& surfaces) : surfaces_(surfaces), scenery_(surfaces.scenery) {}

    /// Draws a segment given in camera space.
    void draw(Vec3 from, Vec3 to) {
        if (!clip_to_view(from, to)) return;
        const int steps =
            1 + static_cast<int>(2 * glm::distance(scenery_.project(from), scenery_.project(to)));
        // Even steps in the picture are uneven in depth.
        const auto at = [&](double step) {
            const double near = step / steps / scenery_.perspective_scale(to.z);
            return Vec3f(
                glm::mix(from, to, near / (near + (1 - step / steps) / scenery_.perspective_scale(from.z))));
        };
        int start = -1;
        for (int step = 0; step <= steps; ++step) {
            const bool is_seen = step < steps && is_visible(at(step + 0.5));
            if (is_seen && start < 0) start = step;
            if (!is_seen && start >= 0) stroke(at(std::exchange(start, -1)), at(step));
        }
    }

    std::string take_path() {
        last_.clear();
        return std::exchange(path_, {});
    }

private:
    bool clip_to_view(Vec3& from, Vec3& to) const {
        const Vec2 half = Vec2(scenery_.centre + 2.0F) * double{scenery_.pixel_size};
        const auto margins = [&](const Vec3& point) {
            const Vec2 room = half * scenery_.perspective_scale(point.z);
            return std::array{room.x - point.x,
                              room.x + point.x,
                              room.y - point.y,
                              room.y + point.y,
                              -point.z - (scenery_.is_orthographic ? scenery_.depths.low
                                                                   : std::max(scenery_.depths.low, 1e-4)),
                              std::min(scenery_.depths.high, 1e12) + point.z};
        };
        for (std::size_t side = 0; side < 6; ++side) {
            const double first = margins(from)[side];
            const double second = margins(to)[side];
            if (!(first >= 0 || second >= 0)) return false;
            if (first < 0 || second < 0)
                (first < 0 ? from : to) = glm::mix(from, to, first / (first - second));
        }
        return true;
    }

    /// A silhouette lies on the very edge of its occluder, so a point counts as visible if a ray just beside
    /// it gets through.
    bool is_visible(const Vec3f& point) const {
        constexpr float aside = 0.2F;
        const Vec2f pixel = scenery_.project(point);
        const auto angle = [](int lane) { return static_cast<float>(lane) * std::numbers::pi_v<float> / 4; };
        static const Floats right([&](int lane) { return aside * std::cos(angle(lane)); });
        static const Floats down([&](int lane) { return aside * std::sin(angle(lane)); });
        Rays rays = surfaces_.camera_rays(pixel.x + right, pixel.y + down);
        rays.far =
            rays.origin.z - point.z - 0.25F * scenery_.pixel_size * scenery_.perspective_scale(point.z);
        return any_of(surfaces_.transmittance(rays, true).mean() > 0.4F);
    }

    void stroke(const Vec3f& from, const Vec3f& to) {
        const auto text_of = [&](const Vec3f& point) {
            return fmt::format("{:.2f} {:.2f}", scenery_.project(point).x, scenery_.project(point).y);
        };
        if (text_of(from) != last_) path_ += fmt::format("M{}", text_of(from));
        last_ = text_of(to);
        path_ += "L" + last_;
    }

    const Surfaces& surfaces_;
    const Scenery& scenery_;
    std::string path_;
    std::string last_;
};

/// Draws a mesh's creases, borders and silhouette edges.
void draw_mesh(const TriangleMesh& mesh, const Vec3& eye, const auto& line) {
    constexpr float crease = 0.82F;  // the cosine of 35 degrees
    const SharedArray<Vec3f>& points = mesh.points;
    for (const geometry::MeshEdge& edge : geometry::edges_of(mesh)) {
        const Vec3 from = points[edge.ends[0]];
        const Vec3 to = points[edge.ends[1]];
        const Vec3 across = glm::cross(to - from, eye - from);
        const auto side_of = [&](std::uint32_t face) {
            const Triangle& corners = mesh.triangles[face];
            return glm::dot(
                (Vec3(points[corners[0]]) + Vec3(points[corners[1]]) + Vec3(points[corners[2]])) / 3.0 - from,
                across);
        };
        // Cuts, hanging nodes and slivers leave edges that look open or sharp in the middle of faces.
        const bool is_shown = edge.face_count != 2 || edge.normal_cosine < crease
                                  ? !line.is_seam(from, to, mesh.is_cut_from_solids && edge.face_count != 2)
                                  : side_of(edge.faces[0]) * side_of(edge.faces[1]) > 0;
        if (is_shown) line(from, to);
    }
}

void draw_particles(const ParticleSet& geometry, const Vec3& eye, double pixel, const auto& line) {
    const SharedArray<Vec3f>& points = geometry.points;
    const bool is_wire = geometry.stick_count() > 0 && geometry.radius <= geometry.stick_radius;
    for (std::size_t i = 0; i < points.size() && !(is_wire && geometry.radius < 2 * pixel); ++i) {
        const Vec3 view_direction = eye - Vec3(points[i]);
        const double radius = geometry.radius_at(i);
        const double squared_sine = radius * radius / glm::dot(view_direction, view_direction);
        if (!(squared_sine < 1)) continue;
        const Vec3 first = perpendicular(view_direction) * radius * std::sqrt(1 - squared_sine);
        const int sides = std::clamp(static_cast<int>(8 * std::sqrt(radius / pixel)), 8, 256);
        const auto at = [&](int side) {
            return Vec3(points[i]) + view_direction * squared_sine +
                   rotation_about(view_direction, 360.0 * side / sides) * first;
        };
        for (int side = 0; side < sides; ++side) line(at(side), at(side + 1));
    }
    for (std::size_t i = 0; i < geometry.stick_count(); ++i) {
        const Vec3 from = points[(*geometry.bonds)[i][0]];
        const Vec3 to = points[(*geometry.bonds)[i][1]];
        const Vec3 aside = unit_or_zero(glm::cross(to - from, eye - from)) * double{geometry.stick_radius};
        // A thin stick is one line, along its near side.
        const Vec3 nearer = unit_or_zero(glm::cross(aside, to - from)) * double{geometry.stick_radius};
        for (const Vec3& shift :
             geometry.stick_radius < 2 * pixel ? std::vector{nearer} : std::vector{aside, -aside})
            line(from + shift, to + shift);
    }
}

/// Transforms lines from an instance's local space and draws them.
struct InstanceLines {
    void operator()(const Vec3& from, const Vec3& to) const {
        pen.draw(transform_point(object.transform, from), transform_point(object.transform, to));
    }
    /// Whether the picture shows one plane on both sides of an edge's middle. That must be the edge's own
    /// plane, unless `may_be_hidden`.
    bool is_seam(const Vec3& from, const Vec3& to, bool may_be_hidden) const {
        const Scenery& scenery = surfaces.scenery;
        const Vec2f start = scenery.project(transform_point(object.transform, from));
        const Vec2f end = scenery.project(transform_point(object.transform, to));
        const Vec2f aside = glm::normalize(Vec2f(start.y - end.y, end.x - start.x)) * 0.1F;
        if (!std::isfinite(aside.x + aside.y)) return may_be_hidden;
        const Floats sides([](int lane) { return lane == 0 ? 1.0F : -1.0F; });
        const Vec3f middle = transform_point(object.transform, (from + to) / 2.0);
        const Vec2f seen = scenery.project(middle);
        if (!std::isfinite(seen.x + seen.y) || glm::length(seen) > 1e9F) return may_be_hidden;
        const Rays rays = surfaces.camera_rays(seen.x + sides * aside.x, seen.y + sides * aside.y);
        Hits hits;
        surfaces.world.find_next_hits(rays, hits);
        const SurfaceHits points = surfaces.evaluate_hits(rays, hits);
        const Vec3f normal = points.geometric_normal.lane(0);
        const auto height_of = [&](const Vec3f& point) {
            return std::abs(glm::dot(point - points.beneath().mixed(points.position, 0.5F).lane(0), normal));
        };
        return hits.instance_id[0] == hits.instance_id[1] &&
               glm::dot(normal, points.geometric_normal.lane(1)) >= 0.82F &&
               height_of(points.position.lane(1)) <= scenery.pixel_size &&
               (may_be_hidden || (&scenery.instances[hits.instance_id[0]] == &object &&
                                  height_of(middle) < 0.1F * scenery.pixel_size));
    }

    const Scenery::SceneInstance& object;
    const Surfaces& surfaces;
    HiddenLineDrawer& pen;
};

std::string as_xml(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        const bool is_markup = letter == '<' || letter == '>' || letter == '&';
        escaped += is_markup ? fmt::format("&#{};", int{letter})
                             : std::string(1, static_cast<unsigned char>(letter) < 0x20 ? ' ' : letter);
    }
    return escaped;
}

}  // namespace

std::string line_drawing(const Shot& shot, geometry::GeometryStore& store) {
    Scenery scenery(shot, geometry_of(shot, store), store.file_shapes.get());
    scenery.rescale_for_floats();
    EmbreeWorld world;
    const Surfaces surfaces(scenery, world);
    surfaces.prepare_rays();
    HiddenLineDrawer pen(surfaces);
    const RenderSettings& settings = shot.settings;
    const glm::ivec3 color(settings.outline_color.rgb * 255.0 + 0.5);
    std::string text = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" fill="none" )"
        R"(stroke="#{2:02x}{3:02x}{4:02x}" stroke-width="{5:.3g}" stroke-linecap="round" stroke-linejoin="round">)"
        "\n",
        settings.size.width, settings.size.height, color.r, color.g, color.b,
        (settings.outline > 0 ? settings.outline : 1.5) * settings.size.height / 720);
    for (const Scenery::SceneInstance& object : scenery.instances) {
        check_interrupt();
        if (object.instance->is_ground) continue;
        const Mat4 to_local = glm::inverse(object.transform);
        const Vec3 eye = transform_point(to_local, {0, 0, scenery.is_orthographic ? 1e6 : 0});
        const InstanceLines line{object, surfaces, pen};
        if (const auto* mesh = object.geometry->get_if<TriangleMesh>()) {
            draw_mesh(*mesh, eye, line);
        } else {
            draw_particles(object.geometry->as<ParticleSet>(), eye,
                           glm::length(to_local[0]) * scenery.pixel_size, line);
        }
        if (const std::string path = pen.take_path(); !path.empty())
            text +=
                fmt::format("<path d=\"{}\"><title>{}</title></path>\n", path, as_xml(object.instance->name));
    }
    return text + "</svg>\n";
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::renderers {

HWY_EXPORT(line_drawing);

std::string line_drawing(const Shot& shot, geometry::GeometryStore& store) {
    return HWY_DYNAMIC_DISPATCH(line_drawing)(shot, store);
}

}  // namespace oscar::renderers
#endif
