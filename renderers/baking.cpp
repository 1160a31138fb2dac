#include "renderers/baking.hpp"

#include <numbers>

#include "base/archive.hpp"
#include "renderers/light_bytes.hpp"
#include "renderers/look.hpp"
#include "stage/color/texture.hpp"
#include "stage/geometry/geometry_store.hpp"
#include "stage/geometry/refine.hpp"

namespace oscar {

namespace {

Rgba bytes_of(const Vec3f& light) {
    Rgba bytes;
    set_light(&bytes.r, {light, 1});
    return bytes;
}

/// The lower half of the picture runs through the values, and the upper half is for those that are missing.
Geometry with_map_as_texture(Geometry geometry, const ColorMap& map) {
    constexpr Size size{1024, 4};
    constexpr double margin = 2;
    const std::vector<float>& values = *geometry.fields[0].values;
    Range fractions{0, 1};
    for (const float value : values) fractions.add(std::clamp(map.fraction_of(value), -1.0, 2.0));
    const double per_fraction = (size.width - 2 * margin) / (fractions.high - fractions.low);
    const ColorTable table(map);
    Image strip(size);
    for (int i = 0; i < size.width * size.height; ++i) {
        const double fraction = std::clamp(fractions.low + (i % size.width + 0.5 - margin) / per_fraction,
                                           fractions.low, fractions.high);
        set_light(strip.pixel(i % size.width, i / size.width),
                  {table.at_fraction(i / size.width < 2 ? NAN : fraction), 1});
    }
    std::vector<Vec2f> uvs;
    for (const Triangle& corners : *geometry.triangles) {
        const bool is_missing = std::ranges::any_of(
            corners, [&](std::uint32_t one) { return std::isnan(map.fraction_of(values[one])); });
        for (const std::uint32_t corner : corners) {
            const double fraction =
                is_missing ? 0 : std::clamp(map.fraction_of(values[corner]), fractions.low, fractions.high);
            uvs.emplace_back((margin + (fraction - fractions.low) * per_fraction) / size.width,
                             is_missing ? 0.75 : 0.25);
        }
    }
    geometry.uvs = share(std::move(uvs));
    geometry.texture = std::make_shared<Texture>(std::move(strip));
    geometry.colors = nullptr;
    return geometry;
}

Shared<Rgba> colors_of(const Instance& instance, const Geometry& geometry, FileShapes* files) {
    const Look look(instance, geometry, files);
    std::vector<Rgba> colors;
    for (std::uint32_t i = 0; !geometry.triangles && i < geometry.points->size(); ++i)
        colors.push_back(bytes_of(
            look.spot({.primitive = i, .position = geometry.position(i), .width = geometry.radius}).color));
    for (std::uint32_t i = 0; geometry.triangles && i < geometry.triangles->size(); ++i) {
        const auto corner = [&](int which) { return geometry.position((*geometry.triangles)[i][which]); };
        const Vec3 across = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
        const auto width = static_cast<float>(std::sqrt(glm::length(across)) / 2);
        for (int which = 0; which < 3; ++which)
            colors.push_back(bytes_of(look.spot({i, which == 1 ? 1.0F : 0.0F, which == 2 ? 1.0F : 0.0F,
                                                 unit_or_zero(across), corner(which), width})
                                          .color));
    }
    return share(std::move(colors));
}

/// Joins rings of points, each with `sides`, from the last `rings` that the mesh has been given.
void join_rings(PlainMesh& mesh, std::uint32_t rings, std::uint32_t sides) {
    const auto first = static_cast<std::uint32_t>(mesh.points.size()) - rings * sides;
    for (std::uint32_t i = 0; i < (rings - 1) * sides; ++i) {
        const std::uint32_t here = first + i;
        const std::uint32_t next = first + i / sides * sides + (i + 1) % sides;
        for (const Triangle& one :
             {Triangle{here, next, next + sides}, Triangle{here, next + sides, here + sides}}) {
            if (mesh.points[one[0]] != mesh.points[one[1]] && mesh.points[one[1]] != mesh.points[one[2]])
                mesh.triangles.push_back(one);
        }
    }
}

PlainMesh mesh_of_particles(const Geometry& geometry) {
    const std::vector<Vec3f>& centres = *geometry.points;
    const auto sides = 2 * static_cast<std::uint32_t>(
                               std::clamp(150 / std::sqrt(static_cast<double>(centres.size())), 3.0, 32.0));
    PlainMesh mesh;
    // About z, at a latitude whose sine and cosine are given.
    const auto add_ring = [&](const Vec3f& centre, const Quat& turn, float radius, Vec2 slant,
                              std::size_t owner) {
        for (std::uint32_t side = 0; side < sides; ++side) {
            const double angle = 2 * std::numbers::pi * side / sides;
            mesh.normals.emplace_back(turn *
                                      Vec3(slant.y * std::cos(angle), slant.y * std::sin(angle), slant.x));
            mesh.points.push_back(centre + mesh.normals.back() * radius);
            if (geometry.colors) mesh.colors.push_back(baked_color(geometry, owner));
        }
    };
    const std::uint32_t bands = sides / 2;
    for (std::size_t i = 0; i < centres.size(); ++i) {
        for (std::uint32_t ring = 0; ring <= bands; ++ring) {
            const double angle = std::numbers::pi * ring / bands;
            add_ring(centres[i], Quat(1, 0, 0, 0), geometry.radius_at(i),
                     {-std::cos(angle), ring % bands == 0 ? 0 : std::sin(angle)}, i);
        }
        join_rings(mesh, bands + 1, sides);
    }
    for (std::size_t i = 0; i < 2 * geometry.stick_count(); ++i) {
        const Bond& bond = (*geometry.bonds)[i / 2];
        const Vec3f& end = centres[bond[i % 2]];
        const Vec3f middle = (centres[bond[0]] + centres[bond[1]]) / 2.0F;
        if (middle == end) continue;
        const Quat turn = rotation_between({0, 0, 1}, glm::normalize(Vec3(middle - end)));
        for (const Vec3f& centre : {end, middle})
            add_ring(centre, turn, geometry.stick_radius, {0, 1}, bond[i % 2]);
        join_rings(mesh, 2, sides);
    }
    return mesh;
}

}  // namespace

const SurfaceProgram* coloring_program(const Instance& instance) {
    const std::optional<Finish>& finish = instance.material.finish;
    return !instance.is_ground && finish && finish->program && finish->program->sets(SurfaceProgram::color)
               ? &*finish->program
               : nullptr;
}

Baked baked(const Instance& instance, const Geometry& geometry, FileShapes* files, bool may_texture) {
    constexpr std::size_t triangles_for_detail = 60'000;
    const std::optional<ColorMap>& map = instance.material.color_map;
    const bool is_mapped = map && !geometry.fields.empty();
    const bool blends_values = is_mapped && geometry.triangles && !geometry.fields[0].info.on_cells;
    const bool is_programmed = coloring_program(instance) != nullptr;
    const bool loses_texture = geometry.texture && (!may_texture || geometry.colors);
    Baked result{geometry, Color{Vec3(1)}};
    Geometry& made = result.geometry;
    if (blends_values && may_texture && !is_programmed) {
        made = with_map_as_texture(geometry, *map);
    } else if (is_mapped || is_programmed || loses_texture || geometry.colors) {
        if (is_programmed || loses_texture || blends_values)
            made = refined(as_triangles(geometry),
                           triangles_for_detail / (blends_values && !is_programmed ? 12 : 1));
        made.colors = colors_of(instance, made, files);
        made.texture = nullptr;
    } else {
        result.color = instance.material.color;
    }
    if (!made.texture) made.uvs = nullptr;
    if (!made.uvs) made.texture = nullptr;
    made.fields.clear();
    return result;
}

Digest key_of_baked(const Instance& instance, GeometryStore& store) {
    const SurfaceProgram* program = coloring_program(instance);
    const bool reads_world = program != nullptr && (program->reads(SurfaceProgram::world_position) ||
                                                    program->reads(SurfaceProgram::world_normal));
    const GeometryPtr geometry = program == nullptr ? store.build(instance.geometry) : nullptr;
    const bool has_own_colors = program != nullptr || geometry->colors || geometry->texture;
    return hash_of(store.key(instance.geometry), instance.material.color_map,
                   has_own_colors ? instance.material.color : Color(),
                   program != nullptr ? *program : SurfaceProgram(),
                   reads_world ? instance.transform : Mat4(1));
}

Vec3f baked_color(const Geometry& geometry, std::size_t item) {
    return geometry.colors ? Vec3f(light_of(&(*geometry.colors)[item].r)) : Vec3f(1);
}

PlainMesh plain_mesh(const Geometry& geometry) {
    if (!geometry.triangles) return mesh_of_particles(geometry);
    PlainMesh mesh{.triangles = *geometry.triangles};
    // Corners that are alike become one point.
    std::vector<std::uint32_t> earlier;  // at the same point; this and the next count from 1
    std::vector<std::uint32_t> last_at(geometry.points->size());
    for (std::size_t i = 0; i < 3 * mesh.triangles.size(); ++i) {
        const std::uint32_t point = (*geometry.triangles)[i / 3][i % 3];
        Vec3f normal = geometry.normals
                           ? unit_or_zero((*geometry.normals)[(*geometry.normal_corners)[i / 3][i % 3]])
                           : Vec3(0);
        if (!(glm::length(normal) > 0.5F)) normal = {0, 1, 0};
        const Vec3f color = baked_color(geometry, i);
        const auto is_alike = [&](std::uint32_t place) {
            return (!geometry.normals || mesh.normals[place] == normal) &&
                   (!geometry.uvs || mesh.uvs[place] == (*geometry.uvs)[i]) &&
                   (!geometry.colors || mesh.colors[place] == color);
        };
        std::uint32_t found = last_at[point];
        for (int tries = 0; found > 0 && !is_alike(found - 1); ++tries)
            found = tries < 16 ? earlier[found - 1] : 0;
        if (found == 0) {
            earlier.push_back(last_at[point]);
            found = last_at[point] = static_cast<std::uint32_t>(earlier.size());
            mesh.points.push_back((*geometry.points)[point]);
            if (geometry.normals) mesh.normals.push_back(normal);
            if (geometry.uvs) mesh.uvs.push_back((*geometry.uvs)[i]);
            if (geometry.colors) mesh.colors.push_back(color);
        }
        mesh.triangles[i / 3][i % 3] = found - 1;
    }
    return mesh;
}

}  // namespace oscar
