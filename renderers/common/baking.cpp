#include "renderers/common/baking.hpp"

#include "base/archive.hpp"
#include "geometry/meshes/refine.hpp"
#include "geometry/meshes/tube.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/store/geometry_store.hpp"
#include "renderers/common/bound_material.hpp"
#include "renderers/common/srgb_pixels.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::renderers {

namespace {

Rgba encode_color(const Vec3f& light) {
    Rgba bytes;
    encode_pixel(&bytes.r, {light, 1});
    return bytes;
}

/// Bakes a colour map into a texture. Its lower half spans the values; its upper half is for missing values.
TriangleMesh with_map_as_texture(TriangleMesh geometry, const ColorMap& map) {
    constexpr Size size{1024, 4};
    constexpr double margin = 2;
    const SharedArray<float>& values = geometry.fields[0].values;
    Range fractions{0, 1};
    for (const float value : values) fractions.add(std::clamp(map.fraction_of(value), -1.0, 2.0));
    const double per_fraction = (size.width - 2 * margin) / (fractions.high - fractions.low);
    const ColorTable table(map);
    Image strip(size);
    for (int i = 0; i < size.width * size.height; ++i) {
        const double fraction = std::clamp(fractions.low + (i % size.width + 0.5 - margin) / per_fraction,
                                           fractions.low, fractions.high);
        encode_pixel(strip.pixel(i % size.width, i / size.width),
                     {table.at_fraction(i / size.width < 2 ? NAN : fraction), 1});
    }
    std::vector<Vec2f> uvs;
    for (const Triangle& corners : geometry.triangles) {
        const bool is_missing = std::ranges::any_of(
            corners, [&](std::uint32_t one) { return std::isnan(map.fraction_of(values[one])); });
        for (const std::uint32_t corner : corners) {
            const double fraction =
                is_missing ? 0 : std::clamp(map.fraction_of(values[corner]), fractions.low, fractions.high);
            uvs.emplace_back((margin + (fraction - fractions.low) * per_fraction) / size.width,
                             is_missing ? 0.75 : 0.25);
        }
    }
    geometry.uvs = std::move(uvs);
    geometry.texture = std::make_shared<Texture>(std::move(strip));
    geometry.colors = {};
    return geometry;
}

/// The colours at `count` points, which are shaded in batches.
std::vector<Rgba> colors_at(const BoundMaterial& material, std::size_t count, const auto& point_at) {
    std::vector<Rgba> colors(count);
    std::array<SurfacePoint, BoundMaterial::batch_size> points;
    std::array<ShadingPoint, BoundMaterial::batch_size> shading{};
    for (std::size_t first = 0; first < count; first += points.size()) {
        const std::size_t size = std::min(points.size(), count - first);
        for (std::size_t i = 0; i < size; ++i) points[i] = point_at(first + i);
        material.shade_batch(std::span(points).first(size), shading);
        for (std::size_t i = 0; i < size; ++i) colors[first + i] = encode_color(shading[i].color);
    }
    return colors;
}

std::vector<Rgba> particle_colors(const BoundMaterial& material, const ParticleSet& particles) {
    return colors_at(material, particles.points.size(), [&](std::size_t i) {
        return SurfacePoint{.primitive = static_cast<std::uint32_t>(i),
                            .position = particles.position(i),
                            .footprint = particles.radius};
    });
}

std::vector<Rgba> corner_colors(const BoundMaterial& material, const TriangleMesh& mesh) {
    return colors_at(material, 3 * mesh.triangles.size(), [&](std::size_t i) {
        const auto triangle = static_cast<std::uint32_t>(i / 3);
        const std::size_t which = i % 3;
        const auto corner = [&](std::size_t one) { return mesh.position(mesh.triangles[triangle][one]); };
        const Vec3 across = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
        const auto width = static_cast<float>(std::sqrt(glm::length(across)) / 2);
        return SurfacePoint{
            triangle, which == 1 ? 1.0F : 0.0F, which == 2 ? 1.0F : 0.0F, unit_or_zero(across), corner(which),
            width};
    });
}

/// Replaces the geometry's own colours and texture with the colours that the instance shows.
void bake_colors(const Instance& instance, Geometry& geometry, geometry::FileShapes* files) {
    const BoundMaterial material(instance, geometry, files);
    if (auto* particles = geometry.get_if<ParticleSet>())
        particles->colors = particle_colors(material, *particles);
    if (auto* mesh = geometry.get_if<TriangleMesh>()) {
        mesh->colors = corner_colors(material, *mesh);
        mesh->texture = nullptr;
    }
}

}  // namespace

const SurfaceProgram* coloring_program(const Instance& instance) {
    const std::optional<Finish>& finish = instance.material.finish;
    return !instance.is_ground && finish && finish->program && finish->program->sets(SurfaceProgram::color)
               ? &*finish->program
               : nullptr;
}

BakedInstance baked(const Instance& instance, const Geometry& geometry, geometry::FileShapes* files,
                    bool may_texture) {
    constexpr std::size_t triangles_for_detail = 60'000;
    const std::optional<ColorMap>& map = instance.material.color_map;
    const bool is_mapped = map && !geometry.common().fields.empty();
    const bool blends_values =
        is_mapped && geometry.is<TriangleMesh>() && !geometry.common().fields[0].info.on_cells;
    const bool is_programmed = coloring_program(instance) != nullptr;
    const bool loses_texture = geometry.has_texture() && (!may_texture || geometry.has_colors());
    BakedInstance result{geometry, Color{Vec3(1)}};
    Geometry& output = result.geometry;
    if (blends_values && may_texture && !is_programmed) {
        output = with_map_as_texture(geometry.as<TriangleMesh>(), *map);
    } else if (is_mapped || is_programmed || loses_texture || geometry.has_colors()) {
        if (is_programmed || loses_texture || blends_values) {
            output = geometry::as_triangles(geometry);
            if (auto* mesh = output.get_if<TriangleMesh>())
                *mesh = geometry::refined(*mesh,
                                          triangles_for_detail / (blends_values && !is_programmed ? 12 : 1));
        }
        bake_colors(instance, output, files);
    } else {
        result.color = instance.material.color;
        const auto* line = instance.material.pixel_width > 0 ? geometry.get_if<ParticleSet>() : nullptr;
        if (line != nullptr && geometry::is_chain(*line)) output = geometry::tube_along(*line);
    }
    if (auto* mesh = output.get_if<TriangleMesh>()) {
        if (!mesh->texture) mesh->uvs = {};
        if (mesh->uvs.empty()) mesh->texture = nullptr;
    }
    output.common().fields.clear();
    return result;
}

Digest key_of_baked(const Instance& instance, geometry::GeometryStore& store) {
    const SurfaceProgram* program = coloring_program(instance);
    const bool reads_world = program != nullptr && (program->reads(SurfaceProgram::world_position) ||
                                                    program->reads(SurfaceProgram::world_normal));
    const GeometryPtr geometry = program == nullptr ? store.build(instance.geometry) : nullptr;
    const bool has_own_colors = program != nullptr || geometry->has_colors() || geometry->has_texture();
    const Finish finish = instance.material.finish.value_or(Finish());
    const auto if_read = [&](SurfaceProgram::Input input, double value) {
        return program != nullptr && program->reads(input) ? value : 0;
    };
    return hash_of(
        if_read(SurfaceProgram::opacity, instance.material.opacity),
        if_read(SurfaceProgram::metal, finish.metal), if_read(SurfaceProgram::roughness, finish.roughness),
        if_read(SurfaceProgram::emission, finish.emission), store.key(instance.geometry),
        instance.material.pixel_width > 0, instance.material.color_map,
        has_own_colors ? instance.material.color : Color(), program != nullptr ? *program : SurfaceProgram(),
        reads_world ? instance.transform : Mat4(1));
}

}  // namespace oscar::renderers
