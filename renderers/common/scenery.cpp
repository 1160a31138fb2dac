#include "renderers/common/scenery.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "renderers/common/bound_material.hpp"
#include "stage/framing.hpp"
#include "stage/pictures/panorama.hpp"

namespace oscar::renderers {
namespace {

/// Centres the ground's unit disc under the camera, and widens it until its edge is all but the horizon.
Mat4 extend_ground(const Mat4& transform, double& radius) {
    constexpr double widths = 40;
    const Vec3 normal = glm::normalize(glm::cross(Vec3(transform[2]), Vec3(transform[0])));
    // Slightly farther from the camera, so that what stands on the ground does not z-fight with it.
    const double offset = glm::dot(normal, Vec3(transform[3])) * 1.0002;
    radius = widths * std::max(1.0, 2 * std::abs(offset));
    return translation(normal * offset) * glm::mat4_cast(rotation_between({0, 1, 0}, normal)) *
           scaling(Vec3(radius));
}

bool is_traceable(const Mat4& transform) {
    if (!std::isnormal(glm::determinant(transform))) return false;
    // What is this small or this far away covers no pixel, and would overflow a ray.
    const Mat4 inverse = glm::inverse(transform);
    return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int column) {
        return glm::length(inverse[column]) < 1e3 * max_geometry_size;
    });
}

/// Rays cannot be transformed by a singular matrix, so a flattened instance gets a trace of thickness.
/// Returns false if it has no area to speak of.
bool make_invertible(Mat4& transform) {
    for (int axis = 0; axis < 3; ++axis) {
        if (Vec3(transform[axis]) != Vec3(0)) continue;
        const Vec3 normal = glm::cross(Vec3(transform[(axis + 1) % 3]), Vec3(transform[(axis + 2) % 3]));
        if (normal != Vec3(0)) transform[axis] = {1e-4 * normal / std::sqrt(glm::length(normal)), 0};
    }
    return is_traceable(transform);
}

/// A key light from above left, a fill from the right and a little from the camera. With the ambient light
/// they add up to 1 on a surface that faces the camera, so it shows its own colour.
std::vector<Lamp> studio_lamps() {
    return {{glm::normalize(Vec3f(-0.45, 0.68, 0.58)), Vec3f(0.56), false, 0.16F},
            {glm::normalize(Vec3f(0.75, 0.05, 0.66)), Vec3f(0.16), true, 0.35F},
            {Vec3f(0, 0, 1), Vec3f(0.2), true, 0.55F}};
}

bool is_volume(const Instance& instance, const Geometry& geometry) {
    return instance.material.transfer_function && geometry.is<CellMesh>() &&
           std::ranges::min(geometry.as<CellMesh>().cells->grid) > 1;
}

/// Behind glass or a hole, a second layer must show.
std::uint64_t ghost_of(const Instance& instance, const Geometry& geometry) {
    const Material& material = instance.material;
    const bool is_ghost = material.opacity < 1 && !(material.finish && material.finish->glass > 0) &&
                          !varies_in_opacity(material, geometry);
    return is_ghost ? material.ghost : 0;
}

GeometryPtr magnified(Geometry geometry, double factor) {
    const auto grow = [&](float length) {
        return static_cast<float>(std::clamp(length * factor, -1e30, 1e30));
    };
    std::vector<Vec3f> points = geometry.common().points.to_vector();
    for (Vec3f& point : points) point = {grow(point.x), grow(point.y), grow(point.z)};
    geometry.common().points = std::move(points);
    if (auto* particles = geometry.get_if<ParticleSet>()) {
        std::vector<float> radii(particles->radii.size());
        std::ranges::transform(particles->radii, radii.begin(), grow);
        particles->radii = std::move(radii);
        particles->radius = grow(particles->radius);
        particles->stick_radius = grow(particles->stick_radius);
    }
    geometry.common().origin = Vec3(0);
    return std::make_shared<const Geometry>(std::move(geometry));
}

}  // namespace

bool has_surface(const Geometry& geometry) {
    if (const auto* mesh = geometry.get_if<TriangleMesh>()) return !mesh->triangles.empty();
    return !geometry.common().points.empty() && geometry.sphere_radius() > 0;
}

Scenery::Scenery(const Shot& shown, std::span<const GeometryPtr> geometry, geometry::FileShapes* pictures,
                 const LensSample& lens_sample)
    : shot(shown),
      files(pictures),
      up(shot.up * shot.camera.axes()),
      gain(static_cast<float>(std::exp2(shot.settings.exposure))),
      sky_light(gain * static_cast<float>(
                           shot.ambient.value_or(shot.studio_lights ? 0.5 : (shot.environment ? 0 : 0.16)))),
      ground_light(sky_light * (shot.studio_lights ? 0.48F : 0.5F)),
      half_height(std::tan(glm::radians(shot.camera.view_angle / 2))),
      centre(Vec2f(shot.settings.size.width, shot.settings.size.height) / 2.0F),
      pixel_size(static_cast<float>(half_height) / centre.y),
      depths{shot.camera.is_orthographic ? -ortho_origin_offset : 0, infinity},
      is_orthographic(shot.camera.is_orthographic) {
    const Camera& camera = shot.camera;
    const double distance = camera.distance();
    if (camera.clipping) depths = {camera.clipping->low / distance, camera.clipping->high / distance};
    lens_radius = static_cast<float>(std::min(camera.aperture / 2 / distance, 1e3));
    focus = static_cast<float>(std::clamp(camera.focus.value_or(distance) / distance, 1e-6, 1e12));

    // What is in focus stays where it is.
    const Vec2 lens = lens_sample.lens * double{lens_radius};
    const Vec2 shift = lens_sample.shift * double{pixel_size};
    lens_shear = lens / double{focus} + (is_orthographic ? Vec2(0) : shift);
    Mat4 shear = translation({(is_orthographic ? shift : Vec2(0)) - lens, 0});
    shear[2] = {-lens_shear, 1, 0};
    add_instances(geometry, shear);
    add_lamps(shear);
}

void Scenery::add_instances(std::span<const GeometryPtr> geometry, const Mat4& shear) {
    const Mat4 to_camera = shear * Mat4(glm::transpose(shot.camera.axes()) / shot.camera.distance());
    std::map<std::uint64_t, std::uint32_t> ghosts{{0, 0}};
    for (std::size_t i = 0; i < shot.instances.size(); ++i) {
        const Instance& instance = shot.instances[i];
        Mat4 from_camera = instance.transform * translation(geometry[i]->common().origin);
        from_camera[3] -= glm::dvec4(shot.camera.position, 0);
        Mat4 transform = to_camera * from_camera;
        const bool is_volumetric = is_volume(instance, *geometry[i]);
        if (instance.material.opacity <= 0 || !(is_volumetric || has_surface(*geometry[i]))) continue;
        const Mat4 to_local = translation(geometry[i]->common().origin) * glm::inverse(transform);
        if (!make_invertible(transform)) continue;
        SceneInstance object{instance.identity, geometry[i], transform, &instance,
                             std::isfinite(to_local[3].x) ? to_local : glm::inverse(transform)};
        object.ghost = ghosts.try_emplace(ghost_of(instance, *geometry[i]), ghosts.size()).first->second;
        if (instance.is_ground) object.transform = extend_ground(transform, ground_radius);
        (is_volumetric ? volumes : instances).push_back(std::move(object));
    }
}

void Scenery::set_lines_aside() {
    const auto is_line = [](const SceneInstance& object) {
        const Material& material = object.instance->material;
        const std::optional<Finish>& finish = material.finish;
        const bool needs_surface =
            finish && (finish->metal > 0 || finish->glass > 0 || finish->emission > 0 || finish->program);
        return material.pixel_width > 0 && !needs_surface && object.geometry->is<ParticleSet>();
    };
    std::ranges::copy_if(instances, std::back_inserter(lines), is_line);
    std::erase_if(instances, is_line);
}

void Scenery::rescale_for_floats() {
    constexpr int bits_in_a_step = 24;
    // The keys keep the originals alive, or their addresses could be reused.
    std::map<std::pair<GeometryPtr, int>, GeometryPtr> copies;
    for (SceneInstance& object : instances) {
        const Mat3 axes(object.transform);
        const double scale = std::max({glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])});
        if (!std::isnormal(scale) || (scale > 0x1p-32 && scale < 0x1p24) || object.instance->is_ground)
            continue;
        const int bits = std::ilogb(scale) / bits_in_a_step * bits_in_a_step;
        const double factor = std::ldexp(1.0, bits);
        GeometryPtr& copy = copies[{object.geometry, bits}];
        if (!copy) copy = magnified(*object.geometry, factor);
        object.geometry = copy;
        object.transform *= scaling(Vec3(1 / factor));
    }
    // Embree inverts transforms in floats.
    std::erase_if(instances, [](const SceneInstance& object) {
        const double volume = std::abs(glm::determinant(object.transform));
        return !is_traceable(object.transform) || volume < 1e-36 || volume > 1e36;
    });
}

void Scenery::add_lamps(const Mat4& shear) {
    const Mat3 to_camera = glm::transpose(shot.camera.axes());
    const double distance = shot.camera.distance();
    if (shot.studio_lights) lamps = studio_lamps();
    if (const std::optional<Environment>& environment_light = shot.environment;
        environment_light && environment_light->panorama) {
        to_panorama = glm::mat3_cast(rotation_between(shot.up, {0, 1, 0}) *
                                     rotation_about(shot.up, -environment_light->rotation)) *
                      shot.camera.axes();
        if (const std::optional<Panorama::Sun> sun = files->panorama(environment_light->panorama->path)->sun)
            lamps.push_back({sun->to_light * to_panorama,
                             sun->color * environment_light->color.linear() *
                                 static_cast<float>(environment_light->intensity),
                             false, sun->spread});
    }
    // Lamps are dimmed by the default ambient light, so that together they give a surface its own colour.
    const double fraction = shot.ambient ? 1 : 1 - (sky_light + ground_light) / 2 / gain;
    for (const Light& light : shot.lights) {
        Lamp& lamp =
            lamps.emplace_back(Lamp{to_camera * light.to_light,
                                    light.color.linear() * static_cast<float>(light.intensity * fraction)});
        lamp.kind = light.kind;
        lamp.radius = static_cast<float>(std::sin(glm::radians(light.size.x / 2)));
        if (light.kind == LightKind::distant) continue;
        const Vec2 half = light.size / (2 * distance);
        lamp.position =
            transform_point(shear, to_camera * (light.position - shot.camera.position) / distance);
        lamp.color *= static_cast<float>(
            std::min(light.reference_distance * light.reference_distance / (distance * distance), 1e20));
        lamp.radius = static_cast<float>(
            light.kind == LightKind::area ? std::sqrt(4 * half.x * half.y / std::numbers::pi) : half.x);
        if (light.kind == LightKind::spot) lamp.cone = glm::cos(glm::radians(light.cone / 2.0));
        const Vec3 top = orthogonal_up(shot.up, light.to_light);
        lamp.half_edges = {to_camera * glm::cross(top, light.to_light) * half.x, to_camera * top * half.y};
    }
    for (Lamp& lamp : lamps) lamp.color *= gain;
}

Vec3f Scenery::ambient() const {
    const Vec3f even((sky_light + ground_light) / 2);
    if (!shot.environment) return even;
    Vec3f environment_light =
        shot.environment->color.linear() * static_cast<float>(shot.environment->intensity) * gain;
    if (const std::optional<PictureName>& name = shot.environment->panorama) {
        const std::shared_ptr<const Panorama> panorama = files->panorama(name->path);
        environment_light *= (panorama->irradiance({0, 1, 0}) + panorama->irradiance({0, -1, 0})) / 2.0F;
    }
    return even + environment_light;
}

}  // namespace oscar::renderers
