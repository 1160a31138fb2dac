#include <oneapi/tbb/parallel_for.h>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkImageData.h>
#include <vtkLight.h>
#include <vtkMatrix4x4.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkVersion.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/archive.hpp"
#include "base/late_library.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/shapes/shapes.hpp"
#include "geometry/store/geometry_store.hpp"
#include "renderers/common/baking.hpp"
#include "renderers/common/exposure.hpp"
#include "renderers/common/omissions.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/common/srgb_pixels.hpp"
#include "renderers/lines/outlines.hpp"
#include "renderers/lines/pixel_lines.hpp"
#include "renderers/vtk/headless_window.hpp"
#include "renderers/vtk/mappers.hpp"
#include "renderers/vtk/postprocess.hpp"
#include "renderers/vtk/stick_mesh.hpp"
#include "stage/pictures/texture.hpp"
#include "stage/renderer.hpp"

namespace oscar::renderers {
namespace {

bool flips_handedness(const Scenery::SceneInstance& object) {
    return glm::determinant(Mat3(object.transform)) < 0;
}

// VTK adds light up in sRGB, not linearly. These fractions make its pictures about as bright as the ray
// tracer's.
Vec3 ambient_fraction(const Scenery& scenery) {
    return Color::from_linear(glm::min(scenery.ambient(), 1.0F)).rgb * (scenery.lamps.empty() ? 1 : 0.85);
}

void set_actor_properties(vtkActor& actor, const Scenery::SceneInstance& object, const Material& material,
                          const Scenery& scenery) {
    set_colors(*actor.GetMapper(), material.color_map, object.geometry->has_colors());
    const Finish finish = material.finish.value_or(Finish());
    const double ambient = glm::dot(ambient_fraction(scenery), Vec3(1.0 / 3));
    const double even = std::min(glm::dot(Vec3(scenery.ambient()), Vec3(1.0 / 3)), 0.8);
    const Vec3 specular_color = glm::mix(Vec3(1), material.color.rgb, finish.metal);
    vtkProperty& surface = *actor.GetProperty();
    surface.SetColor(material.color.rgb.r, material.color.rgb.g, material.color.rgb.b);
    surface.SetOpacity(material.opacity * (1 - 0.5 * finish.glass));
    surface.SetAmbient(
        std::max(ambient * (1 - 0.35 * finish.metal), linear_to_srgb(std::min(finish.emission, 1.0))));
    surface.SetDiffuse((1 - ambient) / (1 - even) * (1 - 0.1 * finish.metal) *
                       std::max(1 - finish.emission, 0.0));
    surface.SetSpecularColor(specular_color.r, specular_color.g, specular_color.b);
    const double gloss =
        std::lerp(finish.gloss * 0.26 * (1 - finish.roughness), 0.7, std::max(finish.metal, finish.glass));
    surface.SetSpecular(!material.finish && (object.instance->is_ground || material.color_map) ? 0 : gloss);
    surface.SetSpecularPower(std::clamp(5.3 / (finish.roughness * finish.roughness + 1e-3), 4.0, 128.0));
    const Mat4 by_rows =
        glm::transpose(object.transform * scaling({flips_handedness(object) ? -1 : 1, 1, 1}));
    const vtkNew<vtkMatrix4x4> matrix;
    matrix->DeepCopy(&by_rows[0][0]);
    actor.SetUserMatrix(matrix);
}

void set_lights_and_camera(vtkRenderer& renderer, const Scenery& scenery, double view_angle) {
    renderer.AutomaticLightCreationOff();
    renderer.RemoveAllLights();
    std::vector<Lamp> lamps = scenery.lamps;
    if (lamps.empty())
        lamps.push_back({Vec3f(0, 0, 1), Vec3f(0)});  // with none, VTK shows everything fully lit
    for (const Lamp& lamp : lamps) {
        const vtkNew<vtkLight> light;
        light->SetPosition(lamp.towards.x, lamp.towards.y, lamp.towards.z);
        light->SetColor(lamp.color.r, lamp.color.g, lamp.color.b);
        if (lamp.kind != LightKind::distant) {
            // In sRGB, falling off by the distance is about falling off by its square.
            const Vec3 color = glm::sqrt(lamp.color);
            const Vec3 aim = lamp.position - lamp.towards;
            light->PositionalOn();
            light->SetPosition(lamp.position.x, lamp.position.y, lamp.position.z);
            light->SetFocalPoint(aim.x, aim.y, aim.z);
            light->SetColor(color.r, color.g, color.b);
            light->SetAttenuationValues(0, 1, 0);
            light->SetExponent(lamp.kind == LightKind::area ? 0.5 : 0);
            light->SetConeAngle(
                lamp.kind == LightKind::point
                    ? 180
                    : std::min(glm::degrees(std::acos((lamp.cone.x + lamp.cone.y) / 2)), 89.0F));
        }
        renderer.AddLight(light);
    }
    vtkCamera& camera = *renderer.GetActiveCamera();
    const double behind = scenery.origin_offset();
    camera.SetPosition(0, 0, behind);
    camera.SetParallelProjection(scenery.is_orthographic ? 1 : 0);
    camera.SetParallelScale(scenery.half_height);
    camera.SetFocalPoint(0, 0, -1);
    camera.SetViewUp(0, 1, 0);
    camera.SetViewAngle(view_angle);
    Range depths{1, 1};
    for (const Scenery::SceneInstance& object : scenery.instances) {
        const Bounds own = object.geometry->common().bounds().grown(object.geometry->sphere_radius());
        const Bounds seen =
            own.transformed(object.transform * translation(-object.geometry->common().origin));
        depths.add(Range{-seen.high.z, -seen.low.z});
    }
    const double far = std::min((depths.high + behind) * 1.01, scenery.depths.high + behind);
    camera.SetClippingRange(
        std::max({(depths.low + behind) * 0.99, std::min(far * 1e-4, 0.01), scenery.depths.low + behind}),
        far);
}

/// With `on_white`, a transparent background is drawn white and not black.
void set_background(vtkRenderer& renderer, const Scenery& scenery, bool on_white) {
    const Sky sky(scenery);
    const int height = scenery.shot.settings.size.height;
    const int width = sky.has_uniform_rows()
                          ? 2
                          : scenery.shot.settings.size.width;  // VTK would lay a single column on its side
    const vtkNew<vtkImageData> column;
    column->SetDimensions(width, height, 1);
    column->AllocateScalars(VTK_UNSIGNED_CHAR, 3);
    auto* next = static_cast<std::uint8_t*>(column->GetScalarPointer());
    for (int row = height - 1; row >= 0; --row) {
        for (int x = 0; x < width; ++x) {
            Rgba color;
            encode_pixel(
                &color.r,
                {on_white ? Vec3f(1) : sky.background_at(Vec2f(x, row) + 0.5F, scenery.lens_shear), 1});
            next = std::copy_n(&color.r, 3, next);
        }
    }
    if (renderer.GetBackgroundTexture() == nullptr) renderer.SetBackgroundTexture(vtkNew<vtkTexture>());
    renderer.GetBackgroundTexture()->SetInputData(column);
    renderer.GetBackgroundTexture()->SetWrap(vtkTexture::ClampToEdge);
    renderer.TexturedBackgroundOn();
}

/// Averages each block of `factor` by `factor` pixels: in linear light if `as_light`, otherwise as bytes.
Image scaled_down(const Image& large, int factor, bool as_light) {
    Image image({large.size.width / factor, large.size.height / factor});
    const int samples = factor * factor;
    tbb::parallel_for(0, image.size.height, [&](int y) {
        for (int x = 0; x < image.size.width; ++x) {
            Vec3f sum(0);
            for (int i = 0; i < samples; ++i) {
                const std::uint8_t* sample = large.pixel(x * factor + i % factor, y * factor + i / factor);
                for (int channel = 0; channel < 3; ++channel)
                    sum[channel] +=
                        as_light ? linear_of(sample[channel]) : static_cast<float>(sample[channel]);
            }
            sum /= static_cast<float>(samples);
            glm::u8vec4 color(sum + 0.5F, 255);
            if (as_light) encode_pixel(&color.r, {sum, 1});
            std::copy_n(&color.r, Image::channels, image.pixel(x, y));
        }
    });
    return image;
}

class VtkRenderer final : public Renderer {
public:
    explicit VtkRenderer(geometry::GeometryStore& store)
        : store_(store),
          omissions_(store.notices(), "the VTK renderer",
                     {Feature::shadows, Feature::reflections, Feature::refraction, Feature::bumps,
                      Feature::programmed_finish, Feature::shadow_floor, Feature::panorama,
                      Feature::nearest_layer}) {}

    std::string version(const Shot& /*shot*/) override {
        return window_.driver() + vtkVersion::GetVTKVersion();
    }
    void warn_of(const Shot& shot) override { omissions_.check(shot); }

    Image draw(const Shot& shot, std::span<const GeometryPtr> geometry) override {
        // OpenGL cannot run a script's surface program, so its colours are baked onto a finer mesh.
        Shot baked_shot = shot;
        std::vector<GeometryPtr> shapes(geometry.begin(), geometry.end());
        const auto known = std::exchange(baked_, {});
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            Material& material = baked_shot.instances[i].material;
            if (material.transfer_function || coloring_program(shot.instances[i]) == nullptr) continue;
            const Digest key = key_of_baked(shot.instances[i], store_);
            GeometryPtr& made = baked_[key];
            if (!made)
                made =
                    known.contains(key)
                        ? known.at(key)
                        : std::make_shared<Geometry>(
                              baked(shot.instances[i], *shapes[i], store_.file_shapes.get(), false).geometry);
            shapes[i] = made;
            material.color_map.reset();
            for (ShutterSample& shutter_sample : baked_shot.shutter_samples) {
                for (auto& [index, then] : shutter_sample.changed) {
                    if (index == i)
                        std::tie(then.geometry, then.material) =
                            std::tie(shot.instances[i].geometry, material);
                }
            }
        }
        const Exposure exposure(baked_shot, shapes, store_);
        Image image = exposure.integrate([&](const Scenery& scenery, bool is_multipass) {
            Image sharp = draw_sharp(scenery, is_multipass ? Quality::draft : shot.settings.quality);
            draw_lines(sharp, scenery);
            return sharp;
        });
        if (shot.settings.outline > 0)
            Exposure(shot, geometry, store_).with_scenery_at(1, {}, [&](const Scenery& scenery) {
                add_outlines(image, scenery);
            });
        return image;
    }

private:
    Image draw_sharp(const Scenery& scenery, Quality quality) {
        // Drawn larger and scaled down, since multisampling smooths neither impostors nor transparency.
        const Size size = scenery.shot.settings.size;
        const int wanted = std::array{1, 2, 4}.at(static_cast<std::size_t>(quality));
        const int factor =
            std::clamp(std::min(window_.longest_side(), 8192) / std::max(size.width, size.height), 1, wanted);
        const auto draw_on = [&](bool on_white) {
            std::vector<float> depths;
            Image large = window_.draw(
                {size.width * factor, size.height * factor},
                [&](vtkRenderer& renderer) {
                    update_actors(renderer, scenery);
                    set_background(renderer, scenery, on_white);
                    set_lights_and_camera(renderer, scenery, scenery.shot.camera.view_angle);
                },
                needs_postprocess(scenery) ? &depths : nullptr);
            if (!depths.empty()) postprocess(large, depths, scenery, on_white);
            return scaled_down(large, factor, !scenery.shot.background.empty());
        };
        Image image = draw_on(false);
        if (!scenery.shot.background.empty()) return image;
        // VTK's alpha is wrong for translucent surfaces, so derive it from how much of a white background
        // shows.
        const Image lighter = draw_on(true);
        for (std::size_t at = 0; at < image.pixels.size(); at += Image::channels)
            image.pixels[at + 3] = static_cast<std::uint8_t>(
                std::clamp(255 - lighter.pixels[at + 1] + image.pixels[at + 1], 0, 255));
        return image;
    }
    struct ActorState {
        GeometryPtr geometry;
        std::pair<bool, bool> form;      ///< Whether it is the sticks, and whether it is mirrored.
        std::pair<Color, double> color;  ///< The colour and opacity, if the mapper has them built in.
        vtkActor* actor;  ///< The renderer owns it, so that it goes while the context is current.
    };

    void update_actors(vtkRenderer& renderer, const Scenery& scenery) {
        std::vector<std::pair<const Scenery::SceneInstance*, bool>> pieces;
        for (const Scenery::SceneInstance& object : scenery.instances) {
            if (object.instance->shows_only_shadows) continue;
            pieces.emplace_back(&object, false);
            if (object.geometry->is<ParticleSet>() && object.geometry->as<ParticleSet>().stick_count() > 0)
                pieces.emplace_back(&object, true);
        }
        // Peeling lays translucent surfaces over each other in their true order.
        renderer.SetUseDepthPeeling(1);
        renderer.SetMaximumNumberOfPeels(32);
        using MapperAndTexture = std::pair<vtkSmartPointer<vtkMapper>, vtkSmartPointer<vtkTexture>>;
        std::map<std::pair<const Geometry*, std::pair<bool, bool>>, MapperAndTexture> made;
        for (; actors_.size() > pieces.size(); actors_.pop_back()) renderer.RemoveActor(actors_.back().actor);
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            if (i == actors_.size()) {
                const vtkNew<vtkActor> actor;
                renderer.AddActor(actor);
                actors_.push_back({nullptr, {}, {}, actor});
            }
            const Scenery::SceneInstance& object = *pieces[i].first;
            const std::pair form(pieces[i].second, flips_handedness(object));
            // VTK's mapper of many spheres keeps the first colour and opacity that it meets.
            const bool is_ball = object.instance->geometry.shape_as<geometry::SphereSource>() != nullptr &&
                                 object.geometry->common().points.size() == 1;
            const bool are_spheres = object.geometry->is<ParticleSet>() && !form.first && !is_ball;
            const Material& material = object.instance->material;
            const auto color = object.geometry->has_colors() || are_spheres
                                   ? std::pair(material.color, material.opacity)
                                   : std::pair(Color(), 1.0);
            if (actors_[i].geometry != object.geometry || actors_[i].form != form ||
                actors_[i].color != color) {
                // Actors that share a geometry share its buffers.
                MapperAndTexture own;
                auto& [mapper, texture] =
                    object.geometry->common().fields.empty() && !object.geometry->has_colors() && !are_spheres
                        ? made[{object.geometry.get(), form}]
                        : own;
                if (mapper == nullptr) {
                    const Geometry shape = form.first ? mesh_of_sticks(object.geometry->as<ParticleSet>())
                                           : is_ball  ? geometry::as_triangles(*object.geometry)
                                                      : *object.geometry;
                    mapper = mapper_for(form.second ? mirrored(shape) : shape, material.color);
                    texture = texture_for(*object.geometry);
                }
                actors_[i].actor->SetMapper(mapper);
                actors_[i].actor->SetTexture(texture);
            }
            actors_[i].color = color;
            actors_[i].geometry = object.geometry;
            actors_[i].form = form;
            set_actor_properties(*actors_[i].actor, object, material, scenery);
        }
    }

    geometry::GeometryStore& store_;
    Omissions omissions_;
    std::map<Digest, GeometryPtr> baked_;
    HeadlessWindow window_;
    std::vector<ActorState> actors_;
};

}  // namespace

std::unique_ptr<Renderer> make_vtk_renderer(geometry::GeometryStore& store) {
    return std::make_unique<VtkRenderer>(store);
}

OSCAR_LATE_EXPORT(make_vtk_renderer);

}  // namespace oscar::renderers
