#include "renderers/common/bound_material.hpp"

#include <numbers>

#include "stage/pictures/texture.hpp"

namespace oscar::renderers {

bool varies_in_opacity(const Material& material, const Geometry& geometry) {
    const auto* mesh = geometry.get_if<TriangleMesh>();
    const bool shows_texture = mesh != nullptr && mesh->texture && !mesh->uvs.empty() &&
                               (!material.color_map || mesh->fields.empty());
    return (shows_texture && mesh->texture->has_transparency()) ||
           (material.finish && material.finish->program &&
            material.finish->program->sets(SurfaceProgram::opacity));
}

BoundMaterial::BoundMaterial(const Instance& instance, const Geometry& geometry, geometry::FileShapes* files)
    : instance_(&instance),
      geometry_(&geometry),
      varies_in_opacity_(renderers::varies_in_opacity(instance.material, geometry)) {
    static const Finish plain;
    const Material& material = instance.material;
    const Finish& finish = material.finish ? *material.finish : plain;
    base_ = {Vec3f(0),
             material.color.linear(),
             static_cast<float>(material.opacity),
             static_cast<float>(finish.metal),
             static_cast<float>(finish.roughness),
             static_cast<float>(finish.emission)};
    if (material.color_map && !geometry.common().fields.empty()) table_.emplace(*material.color_map);
    has_own_colors_ = !table_ && geometry.has_colors();
    if (const auto* mesh = geometry.get_if<TriangleMesh>()) {
        if (!mesh->normals.empty()) normals_ = mesh->normals.data();
        normal_corners_ = mesh->normal_corners.data();
        has_own_colors_ = has_own_colors_ || (!table_ && mesh->texture && !mesh->uvs.empty());
    }
    if (finish.program) runner_ = std::make_unique<geometry::SurfaceRunner>(*finish.program, files);
}

std::uint32_t BoundMaterial::item_at(const SurfacePoint& point) const {
    const auto* particles = geometry_->get_if<ParticleSet>();
    if (particles == nullptr || point.primitive < particles->points.size()) return point.primitive;
    return (*particles->bonds)[point.primitive - particles->points.size()][point.u > 0.5F ? 1 : 0];
}

float BoundMaterial::value_at(const SurfacePoint& point) const {
    const Field& field = geometry_->common().fields[0];
    const SharedArray<float>& values = field.values;
    if (!geometry_->is<TriangleMesh>() || field.info.on_cells) return values[item_at(point)];
    // Values are interpolated, not colours, so that every colour on a face is one of the map's.
    const Triangle& corners = mesh().triangles[point.primitive];
    const float first = values[corners[0]];
    return first + point.u * (values[corners[1]] - first) + point.v * (values[corners[2]] - first);
}

glm::mat2x3 BoundMaterial::edges_at(const SurfacePoint& point) const {
    const auto corner = [&](int i) { return mesh().points[mesh().triangles[point.primitive][i]]; };
    return {corner(1) - corner(0), corner(2) - corner(0)};
}

glm::mat2 BoundMaterial::uv_edges_at(const SurfacePoint& point) const {
    const Vec2f* uvs = &mesh().uvs[3 * static_cast<std::size_t>(point.primitive)];
    return {uvs[1] - uvs[0], uvs[2] - uvs[0]};
}

Vec2f BoundMaterial::uv_at(const SurfacePoint& point, const Vec3f& offset) const {
    constexpr float pi = std::numbers::pi_v<float>;
    if (instance_->is_ground) return {point.position.x + offset.x, -point.position.z - offset.z};
    if (const auto* particles = geometry_->get_if<ParticleSet>()) {
        const Vec3f out = glm::normalize(
            glm::normalize(point.geometric_normal) * particles->radius_at(item_at(point)) + offset);
        return {0.5F + std::atan2(out.x, out.z) / (2 * pi),
                0.5F + std::asin(std::clamp(out.y, -1.0F, 1.0F)) / pi};
    }
    if (mesh().uvs.empty()) return Vec2f(0);
    Vec2f barycentrics(point.u, point.v);
    if (offset != Vec3f(0)) {
        const glm::dmat2x3 edges = edges_at(point);
        barycentrics += glm::inverse(glm::transpose(edges) * edges) * (Vec3(offset) * edges);
    }
    return mesh().uvs[3 * static_cast<std::size_t>(point.primitive)] + uv_edges_at(point) * barycentrics;
}

Vec3f BoundMaterial::own_color_at(const SurfacePoint& point) const {
    const auto* particles = geometry_->get_if<ParticleSet>();
    const SharedArray<Rgba>& colors = particles != nullptr ? particles->colors : mesh().colors;
    if (colors.empty()) return base_.color;
    const auto over = [&](std::size_t index) {
        const Rgba& own = colors[index];
        return glm::mix(base_.color, Vec3f(linear_of(own.r), linear_of(own.g), linear_of(own.b)),
                        static_cast<float>(own.a) / 255);
    };
    if (particles != nullptr) return over(item_at(point));
    const std::size_t first = 3 * static_cast<std::size_t>(point.primitive);
    return glm::mat3(over(first), over(first + 1), over(first + 2)) *
           Vec3f(1 - point.u - point.v, point.u, point.v);
}

void BoundMaterial::apply_own_colors(const SurfacePoint& point, ShadingPoint& shading) const {
    shading.color = own_color_at(point);
    if (!geometry_->is<TriangleMesh>() || !mesh().texture || mesh().uvs.empty()) return;
    const glm::mat2x3 edges = edges_at(point);
    const float uv_footprint = point.footprint * std::sqrt(std::abs(glm::determinant(uv_edges_at(point))) /
                                                           glm::length(glm::cross(edges[0], edges[1])));
    const glm::vec4 texel = mesh().texture->at(uv_at(point, Vec3f(0)), uv_footprint);
    shading.color *= Vec3f(texel);
    if (mesh().texture->has_transparency()) shading.opacity *= texel.a;
}

void BoundMaterial::set_position(geometry::SurfaceRunner::Values& at, const SurfacePoint& point,
                                 const Vec3f& offset) const {
    using enum SurfaceProgram::Input;
    at[position] = point.position + offset;
    at[world_position] = transform_point(instance_->transform, at[position]);
    at[uv] = {uv_at(point, offset), 0};
}

geometry::SurfaceRunner::Values BoundMaterial::program_inputs(const SurfacePoint& point,
                                                              const ShadingPoint& shading) const {
    using enum SurfaceProgram::Input;
    const Vec3 facing = unit_or_zero(shading.normal);
    const Mat3 linear_part(instance_->transform);
    const Mat3 cofactors(glm::cross(linear_part[1], linear_part[2]),
                         glm::cross(linear_part[2], linear_part[0]),
                         glm::cross(linear_part[0], linear_part[1]));
    geometry::SurfaceRunner::Values at;
    set_position(at, point, Vec3f(0));
    at[normal] = facing;
    at[world_normal] = unit_or_zero(cofactors * facing);
    at[value] = Vec3f(table_ ? value_at(point) : 0);
    at[pixel] = Vec3f(point.footprint);
    at[color] =
        table_ || has_own_colors_ ? Color::from_linear(shading.color).rgb : instance_->material.color.rgb;
    at[opacity] = Vec3f(shading.opacity);
    at[metal] = Vec3f(shading.metal);
    at[roughness] = Vec3f(shading.roughness);
    at[emission] = Vec3f(shading.emission);
    at[height] = Vec3f(0);
    return at;
}

void BoundMaterial::run_program(std::span<const SurfacePoint> points, std::span<ShadingPoint> shading) const {
    using enum SurfaceProgram::Input;
    const Finish& finish = *instance_->material.finish;
    std::array<geometry::SurfaceRunner::Values, batch_size> inputs;
    std::array<geometry::SurfaceRunner::Values, batch_size> results;
    for (std::size_t i = 0; i < points.size(); ++i) inputs[i] = program_inputs(points[i], shading[i]);
    runner_->run(std::span(inputs).first(points.size()), results);
    for (std::size_t i = 0; i < points.size(); ++i) {
        const geometry::SurfaceRunner::Values& outputs = results[i];
        const auto fraction = [&](SurfaceProgram::Input result) {
            return std::clamp(outputs[result].x, 0.0F, 1.0F);
        };
        shading[i] = {outputs[normal],
                      finish.program->sets(color) ? Color{glm::clamp(outputs[color], 0.0F, 1.0F)}.linear()
                                                  : shading[i].color,
                      fraction(opacity),
                      fraction(metal),
                      fraction(roughness),
                      std::clamp(outputs[emission].x, 0.0F, 1e6F)};
    }
    if (finish.bump != 0 && finish.program->sets(height))
        add_bumps(points, std::span(inputs).first(points.size()), results, shading);
}

void BoundMaterial::add_bumps(std::span<const SurfacePoint> points,
                              std::span<geometry::SurfaceRunner::Values> inputs,
                              std::span<const geometry::SurfaceRunner::Values> results,
                              std::span<ShadingPoint> shading) const {
    const auto bump = static_cast<float>(instance_->material.finish->bump);
    std::array<float, batch_size> steps{};
    std::array<std::array<Vec3f, 2>, batch_size> tangents{};
    for (std::size_t i = 0; i < points.size(); ++i) {
        // Slopes are measured across half a pixel, so that bumps too fine to see do not sparkle.
        steps[i] = std::max(points[i].footprint / 2, 1e-5F * glm::length(points[i].position));
        const Vec3 facing = shading[i].normal;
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
            if (std::isfinite(slope)) shading[i].normal -= tangents[i][axis] * std::clamp(slope, -4.0F, 4.0F);
        }
    }
}

}  // namespace oscar::renderers
