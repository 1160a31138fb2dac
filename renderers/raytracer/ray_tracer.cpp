#include "base/notices.hpp"
#include "geometry/store/geometry_store.hpp"
#include "renderers/blur/blur.hpp"
#include "renderers/lines/line_pass.hpp"
#include "renderers/lines/outlines.hpp"
#include "renderers/pathtracer/path_tracer.hpp"
#include "renderers/raytracer/picture.hpp"
#include "stage/renderer.hpp"

// A rasteriser finds what the camera sees, and rays find shadows and what mirrors and glass show. Final
// quality is the path tracer's, unless there are to be no shadows.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

class RayTracer final : public Renderer {
public:
    RayTracer(geometry::GeometryStore& store, bool traces_every_ray) : store_(store) {
        world_.traces_every_ray = traces_every_ray;
    }

    std::string version(const Shot& /*shot*/) override { return ""; }

    Image draw(const Shot& shot, std::span<const GeometryPtr> geometry) override {
        const Exposure exposure(shot, geometry, store_);
        Image image = shot.settings.quality == Quality::final && shot.settings.shadows &&
                              !is_camera_enclosed(shot, exposure)
                          ? trace_paths(shot, exposure, world_)
                          : draw_exposure(exposure, [&](const Scenery& scenery, Quality quality,
                                                        SampleRecording* recording) {
                                return draw_sharp(scenery, quality, recording);
                            });
        image = with_lines(std::move(image), shot, exposure);
        if (shot.settings.outline > 0)
            exposure.with_scenery_at(
                1, {}, [&](const Scenery& scenery) { renderers::add_outlines(image, scenery); });
        return image;
    }

private:
    /// The studio's lights are far off, so no path from inside a closed shape would find them.
    bool is_camera_enclosed(const Shot& shot, const Exposure& exposure) {
        if (!shot.studio_lights || shot.camera.is_orthographic) return false;
        constexpr int count = 256;
        float visible_fraction = 0;
        exposure.with_scenery_at(1, {}, [&](const Scenery& scenery) {
            const Surfaces surfaces(scenery, world_);
            surfaces.prepare_rays();
            for (int first = 0; first < count; first += packet_size) {
                const Floats number([&](int lane) { return static_cast<float>(first + lane); });
                const Floats height = (2 * number + 1) / count - 1;
                const Floats radius = sqrt(1 - height * height);
                const Floats azimuth = number * 2.39996F;  // the golden angle
                const Vectors direction(radius * Floats([&](int lane) { return std::cos(azimuth[lane]); }),
                                        height,
                                        radius * Floats([&](int lane) { return std::sin(azimuth[lane]); }));
                visible_fraction +=
                    hsum(surfaces.transmittance({Vec3f(0), direction, 0, far_away}).mean()) / count;
            }
        });
        if (visible_fraction > 0.02F) return false;
        store_.notices().note(
            Diagnostic(
                "the camera is shut in, where the studio's lights cannot reach, so its paths are not traced")
                .hint("put a POINT_LIGHT inside"));
        return true;
    }

    /// Draws one unblurred picture. `quality` sets only the antialiasing.
    Image draw_sharp(const Scenery& scenery, Quality quality, SampleRecording* recording) {
        const RenderSettings& settings = scenery.shot.settings;
        world_.release_scene();
        const Surfaces surfaces(scenery, world_);
        std::optional<Occlusion> occlusion;
        if (settings.shadows) occlusion.emplace(surfaces);
        const Shader shader(surfaces, occlusion ? &*occlusion : nullptr);
        const SampleGrid grid(settings.size, quality);
        const std::optional<Bins> bins =
            Bins::of(surfaces, View::of_camera(scenery), grid, shader.layer_groups());
        if (!bins || shader.needs_rays()) surfaces.prepare_rays();
        return shade_picture(shader, grid, bins ? &*bins : nullptr, recording);
    }

    /// Lines are drawn over the finished picture, with their own blur.
    Image with_lines(Image picture, const Shot& shot, const Exposure& exposure) {
        if (std::ranges::none_of(shot.instances,
                                 [](const Instance& one) { return one.material.pixel_width > 0; }))
            return picture;
        return exposure.integrate([&](const Scenery& scenery, bool /*is_multipass*/) {
            Image image = picture;
            draw_lines_over(image, Surfaces(scenery, world_));
            return image;
        });
    }

    geometry::GeometryStore& store_;
    EmbreeWorld world_;
};

}  // namespace

std::unique_ptr<Renderer> make_tracer(geometry::GeometryStore& store, bool traces_every_ray) {
    return std::make_unique<RayTracer>(store, traces_every_ray);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::renderers {

HWY_EXPORT(make_tracer);

std::unique_ptr<Renderer> make_ray_tracer(geometry::GeometryStore& store) {
    return HWY_DYNAMIC_DISPATCH(make_tracer)(store, false);
}

std::unique_ptr<Renderer> make_reference_tracer(geometry::GeometryStore& store) {
    return HWY_DYNAMIC_DISPATCH(make_tracer)(store, true);
}

}  // namespace oscar::renderers
#endif
