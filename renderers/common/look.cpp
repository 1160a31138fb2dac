#include "renderers/common/look.hpp"

#include <numbers>

#include "stage/pictures/texture.hpp"

namespace oscar {

Look::Look(const Instance& instance, const Geometry& geometry, FileShapes* files)
    : instance_(&instance), geometry_(&geometry) {
    static const Finish plain;
    const Material& material = instance.material;
    const Finish& finish = material.finish ? *material.finish : plain;
    even_ = {Vec3f(0),
             material.color.linear(),
             static_cast<float>(material.opacity),
             static_cast<float>(finish.metal),
             static_cast<float>(finish.roughness),
             static_cast<float>(finish.emission)};
    if (material.color_map && !geometry.common().fields.empty()) table_.emplace(*material.color_map);
    is_painted_ = !table_ && geometry.has_colors();
    if (const auto* mesh = geometry.get_if<TriangleMesh>()) {
        if (!mesh->normals.empty()) normals_ = mesh->normals.data();
        normal_corners_ = mesh->normal_corners.data();
        is_painted_ = is_painted_ || (!table_ && mesh->texture && !mesh->uvs.empty());
        has_holes_ = is_painted_ && mesh->texture && mesh->texture->is_see_through();
    }
    if (finish.program) runner_ = std::make_unique<SurfaceRunner>(*finish.program, files);
}

std::uint32_t Look::item_at(const SurfacePoint& point) const {
    const auto* particles = geometry_->get_if<ParticleSet>();
    if (particles == nullptr || point.primitive < particles->points.size()) return point.primitive;
    return (*particles->bonds)[point.primitive - particles->points.size()][point.u > 0.5F ? 1 : 0];
}

float Look::value_at(const SurfacePoint& point) const {
    const Field& field = geometry_->common().fields[0];
    const SharedArray<float>& values = field.values;
    if (!geometry_->is<TriangleMesh>() || field.info.on_cells) return values[item_at(point)];
    // Values are interpolated, not colours, so that every colour on a face is one of the map's.
    const Triangle& corners = mesh().triangles[point.primitive];
    const float first = values[corners[0]];
    return first + point.u * (values[corners[1]] - first) + point.v * (values[corners[2]] - first);
}

glm::mat2x3 Look::edges_at(const SurfacePoint& point) const {
    const auto corner = [&](int i) { return mesh().points[mesh().triangles[point.primitive][i]]; };
    return {corner(1) - corner(0), corner(2) - corner(0)};
}

glm::mat2 Look::uv_edges_at(const SurfacePoint& point) const {
    const Vec2f* uvs = &mesh().uvs[3 * static_cast<std::size_t>(point.primitive)];
    return {uvs[1] - uvs[0], uvs[2] - uvs[0]};
}

Vec2f Look::uv_at(const SurfacePoint& point, const Vec3f& offset) const {
    constexpr float pi = std::numbers::pi_v<float>;
    if (instance_->is_ground) return {point.position.x + offset.x, -point.position.z - offset.z};
    if (const auto* particles = geometry_->get_if<ParticleSet>()) {
        const Vec3f out =
            glm::normalize(glm::normalize(point.face) * particles->radius_at(item_at(point)) + offset);
        return {0.5F + std::atan2(out.x, out.z) / (2 * pi),
                0.5F + std::asin(std::clamp(out.y, -1.0F, 1.0F)) / pi};
    }
    if (mesh().uvs.empty()) return Vec2f(0);
    Vec2f shares(point.u, point.v);
    if (offset != Vec3f(0)) {
        const glm::dmat2x3 edges = edges_at(point);
        shares += glm::inverse(glm::transpose(edges) * edges) * (Vec3(offset) * edges);
    }
    return mesh().uvs[3 * static_cast<std::size_t>(point.primitive)] + uv_edges_at(point) * shares;
}

Vec3f Look::own_color_at(const SurfacePoint& point) const {
    const auto* particles = geometry_->get_if<ParticleSet>();
    const SharedArray<Rgba>& colors = particles != nullptr ? particles->colors : mesh().colors;
    if (colors.empty()) return even_.color;
    const auto over = [&](std::size_t index) {
        const Rgba& own = colors[index];
        return glm::mix(even_.color, Vec3f(linear_of(own.r), linear_of(own.g), linear_of(own.b)),
                        static_cast<float>(own.a) / 255);
    };
    if (particles != nullptr) return over(item_at(point));
    const std::size_t first = 3 * static_cast<std::size_t>(point.primitive);
    return glm::mat3(over(first), over(first + 1), over(first + 2)) *
           Vec3f(1 - point.u - point.v, point.u, point.v);
}

void Look::paint(const SurfacePoint& point, Spot& found) const {
    found.color = own_color_at(point);
    if (!geometry_->is<TriangleMesh>() || !mesh().texture || mesh().uvs.empty()) return;
    const glm::mat2x3 edges = edges_at(point);
    const float uv_width = point.width * std::sqrt(std::abs(glm::determinant(uv_edges_at(point))) /
                                                   glm::length(glm::cross(edges[0], edges[1])));
    const glm::vec4 texel = mesh().texture->at(uv_at(point, Vec3f(0)), uv_width);
    found.color *= Vec3f(texel);
    if (has_holes_) found.opacity *= texel.a;
}

void Look::set_position(SurfaceRunner::Values& at, const SurfacePoint& point, const Vec3f& offset) const {
    using enum SurfaceProgram::Input;
    at[position] = point.position + offset;
    at[world_position] = transform_point(instance_->transform, at[position]);
    at[uv] = {uv_at(point, offset), 0};
}

SurfaceRunner::Values Look::program_inputs(const SurfacePoint& point, const Spot& found) const {
    using enum SurfaceProgram::Input;
    const Vec3 facing = unit_or_zero(found.normal);
    const Mat3 turn(instance_->transform);
    const Mat3 cofactors(glm::cross(turn[1], turn[2]), glm::cross(turn[2], turn[0]),
                         glm::cross(turn[0], turn[1]));
    SurfaceRunner::Values at;
    set_position(at, point, Vec3f(0));
    at[normal] = facing;
    at[world_normal] = unit_or_zero(cofactors * facing);
    at[value] = Vec3f(table_ ? value_at(point) : 0);
    at[pixel] = Vec3f(point.width);
    at[color] = table_ || is_painted_ ? Color::from_linear(found.color).rgb : instance_->material.color.rgb;
    at[opacity] = Vec3f(found.opacity);
    at[metal] = Vec3f(found.metal);
    at[roughness] = Vec3f(found.roughness);
    at[emission] = Vec3f(found.emission);
    at[height] = Vec3f(0);
    return at;
}

void Look::run_program(std::span<const SurfacePoint> points, std::span<Spot> found) const {
    using enum SurfaceProgram::Input;
    const Finish& finish = *instance_->material.finish;
    std::array<SurfaceRunner::Values, batch_size> inputs;
    std::array<SurfaceRunner::Values, batch_size> results;
    for (std::size_t i = 0; i < points.size(); ++i) inputs[i] = program_inputs(points[i], found[i]);
    runner_->run(std::span(inputs).first(points.size()), results);
    for (std::size_t i = 0; i < points.size(); ++i) {
        const SurfaceRunner::Values& made = results[i];
        const auto fraction = [&](SurfaceProgram::Input result) {
            return std::clamp(made[result].x, 0.0F, 1.0F);
        };
        found[i] = {made[normal],
                    finish.program->sets(color) ? Color{glm::clamp(made[color], 0.0F, 1.0F)}.linear()
                                                : found[i].color,
                    fraction(opacity),
                    fraction(metal),
                    fraction(roughness),
                    std::clamp(made[emission].x, 0.0F, 1e6F)};
    }
    if (finish.bump != 0 && finish.program->sets(height))
        add_bumps(points, std::span(inputs).first(points.size()), results, found);
}

void Look::add_bumps(std::span<const SurfacePoint> points, std::span<SurfaceRunner::Values> inputs,
                     std::span<const SurfaceRunner::Values> results, std::span<Spot> found) const {
    const auto bump = static_cast<float>(instance_->material.finish->bump);
    std::array<float, batch_size> steps{};
    std::array<std::array<Vec3f, 2>, batch_size> tangents{};
    for (std::size_t i = 0; i < points.size(); ++i) {
        // Slopes are measured across half a pixel, so that bumps too fine to see do not sparkle.
        steps[i] = std::max(points[i].width / 2, 1e-5F * glm::length(points[i].position));
        const Vec3 facing = found[i].normal;
        if (facing == Vec3(0)) continue;
        const Vec3 first = perpendicular(facing);
        tangents[i] = {first, glm::cross(facing, first)};
    }
    for (const std::size_t axis : {0, 1}) {
        for (std::size_t i = 0; i < points.size(); ++i)
            set_position(inputs[i], points[i], tangents[i][axis] * steps[i]);
        const std::array<float, batch_size> heights = runner_->heights(inputs);
        for (std::size_t i = 0; i < points.size(); ++i) {
            const float slope = bump * (heights[i] - results[i][SurfaceProgram::height].x) / steps[i];
            if (std::isfinite(slope)) found[i].normal -= tangents[i][axis] * std::clamp(slope, -4.0F, 4.0F);
        }
    }
}

}  // namespace oscar
