#include "renderers/raster/raster_instance.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

constexpr LinearFunction everywhere{0, 0, 1};

/// Normalises an edge function to count cells, and moves the edge outwards by `overlap`.
LinearFunction widened(const LinearFunction& edge, float overlap) {
    const double size = std::abs(edge.x) + std::abs(edge.y);
    if (!(size > 1e-12 * std::abs(edge.z))) return edge.z < 0 ? -everywhere : everywhere;
    return edge / size + everywhere * double{overlap};
}

std::size_t primitive_count(const Geometry& geometry) {
    if (const auto* mesh = geometry.get_if<TriangleMesh>()) return mesh->triangles.size();
    const auto& particles = geometry.as<ParticleSet>();
    return particles.points.size() + particles.stick_count();
}

}  // namespace

RasterInstance::RasterInstance(const Scenery& scenery, std::uint32_t index, const View& view,
                               const SampleGrid& grid)
    : instance_id(index),
      geometry(scenery.instances[index].geometry.get()),
      primitives(primitive_count(*geometry)),
      is_orthographic(view.is_orthographic) {
    const Vec2 middle = Vec2(view.centre) / Vec2(grid.cell);
    const Vec2 step = Vec2(grid.cell.x, -grid.cell.y) * double{view.pixel_size};
    const glm::dvec4 w = is_orthographic ? glm::dvec4(0, 0, 0, 1) : glm::dvec4(0, 0, -1, 0);
    const Mat4 rows(glm::dvec4(1 / step.x, 0, 0, 0) + w * middle.x,
                    glm::dvec4(0, 1 / step.y, 0, 0) + w * middle.y,
                    is_orthographic ? glm::dvec4(0, 0, 1, 0) : glm::dvec4(0, 0, 0, 1), w);
    const Mat4 transform = view.from_camera * scenery.instances[index].transform;
    projection = glm::transpose(rows) * transform;

    const Mat4 inverse = glm::inverse(transform);
    to_local = Mat3(inverse);
    camera = inverse[3];
    grain_radius =
        view.grain_radius * static_cast<float>(std::cbrt(std::abs(glm::determinant(Mat3(inverse)))));
    const Mat3 across = Mat3(inverse) * Mat3({step.x, 0, 0}, {0, step.y, 0},
                                             {-middle * step, is_orthographic ? view.origin_offset : -1});
    const auto fixed = [](const Vec3& value) { return Mat3(Vec3(0), Vec3(0), value); };
    origins = is_orthographic ? across + fixed(inverse[3]) : fixed(inverse[3]);
    directions = is_orthographic ? fixed(-inverse[2]) : across;
}

// One copy of the code projects every corner, so that triangles agree on those that they share.
HWY_NOINLINE std::array<Projected, 3> RasterInstance::project_triangles(std::uint32_t first) const {
    const auto& mesh = geometry->as<TriangleMesh>();
    const std::array<LaneIndices, 3> points =
        LaneIndices(min(lane_numbers() + static_cast<int>(first), static_cast<int>(primitives) - 1))
            .corners(mesh.triangles);
    std::array<Projected, 3> corners;
#pragma GCC unroll 1
    for (int i = 0; i < 3; ++i) corners[i] = project(points[i].gather(mesh.points));
    return corners;
}

std::optional<TriangleSetup> RasterInstance::set_up_triangle(const std::array<Projected, 3>& corners,
                                                             int lane, float overlap) {
    const auto corner = [&](int i) {
        return Vec3(corners[i].position.x[lane], corners[i].position.y[lane], corners[i].w[lane]);
    };
    TriangleSetup setup{{glm::cross(corner(1), corner(2)), glm::cross(corner(2), corner(0)),
                         glm::cross(corner(0), corner(1))},
                        LinearFunction(0)};
    const double volume = glm::dot(corner(0), setup.edges[0]);
    if (!std::isnormal(volume)) return std::nullopt;
    for (int i = 0; i < 3; ++i) {
        setup.inverse_depth += setup.edges[i] * (corners[i].position.z[lane] / volume);
        setup.edges[i] = widened(setup.edges[i] / volume, overlap);
    }
    return setup;
}

EdgeFunctions RasterInstance::edges_of_stick(const Stick& stick, float overlap) const {
    const Vec3 axis = stick.axis;
    const double radius = geometry->as<ParticleSet>().stick_radius * 1.001;
    // Rays are rounded to floats when they are drawn.
    const float slack = 0.05F + overlap;
    if (is_orthographic) {
        const Vec3 aside = unit_or_zero(glm::cross(axis, Vec3(directions[2])));
        const LinearFunction offset =
            aside * Mat3(origins) - everywhere * glm::dot(aside, Vec3(stick.middle));
        return {widened(everywhere * radius + offset, slack), widened(everywhere * radius - offset, slack),
                everywhere};
    }
    // The two planes through the camera that are tangent to the stick.
    Vec3 towards = Vec3(stick.middle) - Vec3(camera);
    towards -= axis * glm::dot(towards, axis);
    const double sine = radius / glm::length(towards);
    if (!(sine < 0.99)) return {everywhere, everywhere, everywhere};
    towards = glm::normalize(towards);
    const Vec3 aside = glm::cross(axis, towards) * std::sqrt(1 - sine * sine);
    return {widened((towards * sine + aside) * Mat3(directions), slack),
            widened((towards * sine - aside) * Mat3(directions), slack), everywhere};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
