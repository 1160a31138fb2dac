#include "classes/scene/shot_composer.hpp"

#include "classes/cast/cutter.hpp"
#include "classes/cast/inheritance.hpp"
#include "classes/data/liaison.hpp"
#include "classes/scene/backdrop.hpp"
#include "classes/scene/overlay_member.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "classes/scene/take.hpp"
#include "director/client_code.hpp"
#include "director/director.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/surface/displacement.hpp"
#include "stage/framing.hpp"
#include "stage/pictures/panorama.hpp"
#include "stage/render_layers.hpp"
#include "stage/shutter.hpp"

namespace oscar::classes {

ShotComposer::ShotComposer(const Scene& scene, const std::vector<SceneRenderer*>& renderers, double fps,
                           Take* take)
    : scene_(scene),
      renderer_(*renderers.front()),
      settings_(scene.director().service<const FilmSettings>()),
      take_(take) {
    reel_.fps = fps;
    reel_.scene_span = scene.made_at();
    reel_.identity = scene.serial();
    reel_.size = renderer_.settings().size;
    for (SceneRenderer* renderer : renderers) {
        if (renderer->is_scripted() && renderer->scene_file().empty()) writers_.emplace_back(*renderer);
        const bool has_layer = renderer != &renderer_ && renderer->needs_layer();
        if (has_layer) layer_renderers_.push_back(renderer);
        if (std::string path = renderer->scene_file(); !path.empty())
            reel_.scene_exports.push_back(
                {std::move(path), has_layer ? static_cast<std::uint32_t>(layer_renderers_.size()) : 0});
    }
    scene.director().service<Playback>().soundtrack = &reel_.soundtrack;
}

SceneCamera* ShotComposer::camera_of(const SceneRenderer& renderer) const {
    const auto& listed = (renderer.cameras.is_set() ? renderer : renderer_).cameras;
    SceneCamera* chosen = listed.is_set() ? nullptr : scene_.camera().get();
    if (chosen != nullptr) return chosen;
    for (SceneCamera* one : listed.is_set() ? listed().get() : scene_.director().kept<SceneCamera>()) {
        if (one->visible() && (chosen == nullptr || one->turned_on_at() > chosen->turned_on_at()))
            chosen = one;
    }
    // A further renderer's own camera is often off, to keep it from the scene.
    if (chosen == nullptr && &listed != &renderer_.cameras && !listed().get().empty())
        return listed().get()[0];
    return chosen;
}

std::vector<SceneCamera*> ShotComposer::cameras() const {
    std::vector<SceneCamera*> all{camera()};
    for (const SceneRenderer* renderer : layer_renderers_) all.push_back(camera_of(*renderer));
    for (const TextWriter& writer : writers_) all.push_back(camera_of(writer.renderer()));
    std::erase(all, nullptr);
    return all;
}

std::vector<Actor*> ShotComposer::actors_of(const SceneRenderer& renderer) const {
    if (!renderer.actors.is_set()) return scene_.cast_of<Actor>();
    std::vector<Actor*> listed = scene_.director().kept<Actor>();
    Scene::keep_only(listed, renderer.actors().get(), scene_.director().next_serial());
    return listed;
}

void ShotComposer::feed_writers() {
    for (TextWriter& writer : writers_) {
        std::vector<Actor*> shown = actors_of(writer.renderer());
        std::erase_if(shown, [](const Actor* actor) { return !actor->is_shown(); });
        writer.draw(shown);
    }
}

void ShotComposer::finish_writers() {
    for (TextWriter& writer : writers_) writer.finish(reel_);
    writers_.clear();
}

TextWriter& ShotComposer::writer_of(const SceneRenderer& renderer) {
    for (TextWriter& writer : writers_) {
        if (&writer.renderer() == &renderer) return writer;
    }
    throw Error(renderer.description() + " is not writing " + scene_.description())
        .hint("it needs a method `draw: actors`, and a place among the scene's `renderers=`");
}

void ShotComposer::add_lights(const SceneRenderer& renderer, Shot& shot) const {
    const std::vector<LightSource*> lights =
        renderer.lights.is_set() ? renderer.lights().get() : scene_.cast_of<LightSource>();
    shot.studio_lights = lights.empty();
    for (const LightSource* light : lights) {
        if (light->visible()) light->add_to(shot);
    }
    if (shot.environment && (scene_.background_image() || scene_.background().stops.empty()))
        shot.environment->is_backdrop = false;
}

void ShotComposer::add_surroundings(Shot& shot) const {
    shot.ambient = scene_.ambient();
    if (const std::optional<double> distance = scene_.fog())
        shot.fog = {scene_.fog_start(), *distance, scene_.fog_color()};
    add_backdrop(scene_, shot);
    if (!shot.environment || !shot.environment->is_backdrop) return;
    // With a panorama behind the actors, `background` is what overlays must stand out from.
    const Environment& env = *shot.environment;
    geometry::FileShapes& files = *scene_.director().service<geometry::GeometryStore>().file_shapes;
    const Vec3f light =
        env.color.linear() * static_cast<float>(env.intensity) *
        (env.panorama ? files.panorama(env.panorama->path)->irradiance({0, 0.5, -0.87}) : Vec3f(1));
    shot.background = {Color::from_linear(glm::min(light, 1.0F))};
}

const Actor* ShotComposer::add_actors(const SceneRenderer& renderer, std::uint32_t layer, Shot& shot) {
    const DrawContext context{shot.up, renderer.settings().quality};
    const bool is_framed = camera_of(renderer) == nullptr && (layer == 0 || renderer.scene_file().empty());
    const std::vector<Cutter*> cutters = scene_.director().kept<Cutter>();
    std::vector<const Actor*> owners;
    const Actor* replay = nullptr;
    for (const Actor* actor : actors_of(renderer)) {
        if (!actor->is_shown()) continue;
        const std::size_t first = shot.instances.size();
        actor->add_instances(context, shot.instances);
        const std::span own = std::span(shot.instances).subspan(first);
        motion_paths_.add_motion_paths(*actor, own);
        if (replay == nullptr && layer == 0 && dynamic_cast<const Take*>(actor->modeler().get()) != nullptr)
            replay = actor;
        for (Instance& instance : own) {
            if (instance.name.empty()) instance.name = actor->name().empty() ? actor->role : actor->name();
            instance.identity = identity_in_layer(instance.identity, layer);
            // A take's own layers come after the scene's.
            instance.layer = actor == replay && instance.layer > 0
                                 ? instance.layer + static_cast<std::uint32_t>(layer_renderers_.size())
                                 : layer;
        }
        if (is_framed) auto_frame_bounds_.add(actor->own_bounds(true));
        if (!cutters.empty()) owners.insert(owners.end(), own.size(), actor);
    }
    cut_actors(cutters, std::move(owners), shot.instances);
    return replay;
}

void ShotComposer::add_layers(Shot& shot) {
    for (const SceneRenderer* renderer : layer_renderers_) {
        Shot lit{.up = shot.up};
        add_lights(*renderer, lit);
        const SceneCamera* own_camera = renderer->cameras.is_set() ? camera_of(*renderer) : nullptr;
        shot.layers.push_back(
            {.settings = renderer->settings(),
             .camera = own_camera != nullptr ? std::optional(own_camera->view()) : std::nullopt,
             .studio_lights = lit.studio_lights,
             .lights = std::move(lit.lights),
             .environment = std::move(lit.environment),
             .is_drawn = renderer->scene_file().empty()});
        add_actors(*renderer, static_cast<std::uint32_t>(shot.layers.size()), shot);
    }
}

/// What the scene does not set itself comes from the take that it shows.
void ShotComposer::inherit_from_take(Shot& shot, const Take& take, const Mat4& placement) {
    std::optional<Shot> recorded = take.setting();
    if (!recorded) return;
    const auto placed = [&](Camera view) {
        view.position = transform_point(placement, view.position);
        view.focal_point = transform_point(placement, view.focal_point);
        view.up = orthogonal_up(Mat3(placement) * view.up, view.position - view.focal_point);
        return view;
    };
    const auto place_lights = [&](std::vector<Light>& lights) {
        for (Light& light : lights) {
            light.position = transform_point(placement, light.position);
            if (Mat3(placement) != Mat3(1)) light.to_light = unit_or_zero(Mat3(placement) * light.to_light);
        }
    };
    for (RenderLayer& layer : recorded->layers) {
        layer.settings = shot.settings;
        if (layer.camera) layer.camera = placed(*layer.camera);
        place_lights(layer.lights);
        shot.layers.push_back(std::move(layer));
    }
    if (shot.camera.identity == 0 && recorded->camera.identity != 0) {
        shot.camera = placed(recorded->camera);
        std::ranges::transform(recorded->other_cameras, std::back_inserter(shot.other_cameras), placed);
    }
    const bool has_background = scene_.background.is_set() || scene_.background_image.is_set();
    if (shot.studio_lights) {
        shot.studio_lights = recorded->studio_lights;
        shot.lights = recorded->lights;
        place_lights(shot.lights);
        shot.environment = recorded->environment;
        if (shot.environment && has_background) shot.environment->is_backdrop = false;
        if (!scene_.ambient.is_set()) shot.ambient = recorded->ambient;
    }
    if (!has_background && !(shot.environment && shot.environment->is_backdrop && !recorded->environment)) {
        shot.background = recorded->background;
        shot.background_picture = recorded->background_picture;
        shot.background_video = recorded->background_video;
        shot.background_distance = recorded->background_distance;
    }
    if (!scene_.fog.is_set()) shot.fog = recorded->fog;
    for (Overlay& mark : recorded->overlays) {
        auto* label = std::get_if<overlay::Label>(&mark.content);
        if (label != nullptr && label->target) label->target = transform_point(placement, *label->target);
    }
    shot.overlays.insert(shot.overlays.begin(), recorded->overlays.begin(), recorded->overlays.end());
    for (const auto& chart : take.charts()) replayed_charts_[chart->plot] = chart;
}

Shot ShotComposer::compose() {
    const CastSnapshot cast(scene_.director());
    Shot shot{.time = scene_.time(),
              .settings = renderer_.settings(),
              .up = scene_.up().unit,
              .background = scene_.background().stops};
    SceneCamera* scene_camera = camera();
    if (scene_camera != nullptr) shot.camera = scene_camera->view();
    motion_paths_.start_shot(shot.time);
    const Actor* replay = add_actors(renderer_, 0, shot);
    add_layers(shot);
    geometry::budget_displacements(shot);
    add_lights(renderer_, shot);
    add_surroundings(shot);
    shot.overlays = OverlayMember::overlays_of(scene_.overlays());
    for (const Overlay& shown : shot.overlays) overlays_shown_.insert(shown.identity);
    if (replay != nullptr)
        inherit_from_take(shot, dynamic_cast<const Take&>(*replay->modeler().get()),
                          replay->world_transform());
    reel_.is_transparent = reel_.is_transparent || shot.background.empty();
    add_other_cameras(shot);
    const auto has_shutter = [](const Camera& one) { return one.shutter > 0; };
    reel_.has_shutter =
        reel_.has_shutter || has_shutter(shot.camera) || std::ranges::any_of(shot.other_cameras, has_shutter);
    return shot;
}

void ShotComposer::add_other_cameras(Shot& shot) {
    for (SceneCamera* scene_camera : scene_.director().kept<SceneCamera>()) {
        if (!scene_camera->is_settled() || scene_camera->position() == scene_camera->focal_point()) continue;
        shot.other_cameras.push_back(scene_camera->view_in(shot.up));
        if (std::ranges::count(reel_.cameras, scene_camera->serial()) == 0)
            reel_.cameras.push_back(scene_camera->serial());
    }
}

void ShotComposer::record_clocks() {
    const double before = std::exchange(last_time_, scene_.time());
    for (const Liaison* liaison : scene_.director().kept<Liaison>()) {
        if (!liaison->has_data() || liaison->was_never_moved()) continue;
        std::vector<Knot>& knots = reel_.clocks[liaison->serial()];
        if (!knots.empty() && knots.back().value == liaison->shown_time()) continue;
        if (!knots.empty() && knots.back().time < before) knots.push_back({before, knots.back().value});
        knots.push_back({last_time_, liaison->shown_time()});
    }
}

void ShotComposer::shoot() {
    const std::int64_t tick = scene_.director().schedule().tick();
    if (is_submitted_ || std::exchange(last_tick_, tick) == tick) return;
    with_client_rollback(scene_.director(), [&] {
        for (SceneCamera* scene_camera : cameras()) scene_camera->prepare();
    });
    record_clocks();
    if (!settings_.composes_shots() && take_ == nullptr && tick > 0)
        return;  // the first is composed for its errors
    Shot shot = with_client_rollback(scene_.director(), [&] { return compose(); });
    std::vector<Actor*> actors = actors_of(renderer_);
    for (const SceneRenderer* renderer : layer_renderers_) {
        if (!renderer->cameras.is_set()) std::ranges::copy(actors_of(*renderer), std::back_inserter(actors));
    }
    visibility_check_.check_shot(shot, camera(), actors);
    if (take_ != nullptr) take_->record(shot);
    if (!settings_.keeps_shots()) return;
    reel_.timeline.add(shot);
    last_shot_ = std::move(shot);
}

std::optional<Shot> ShotComposer::take_frame_shot() {
    std::optional<Shot> shot = std::exchange(last_shot_, {});
    if (!shot || scene_.seconds_to_next_frame() > 0) return std::nullopt;
    if (shot->camera.identity == 0) shot->camera = automatic_camera();
    add_shutter_samples(*shot, reel_.timeline);
    return shot;
}

Camera ShotComposer::automatic_camera() const {
    Camera view{.position = default_view_direction(scene_.up().unit, auto_frame_bounds_)};
    view.up = orthogonal_up(scene_.up().unit, view.position);
    view = framed(view, auto_frame_bounds_, scene_.aspect_to_frame());
    // Bit for bit what a CAMERA there would compute, so that pinning the framing keeps the cached frames.
    view.up = orthogonal_up(scene_.up().unit, view.position - view.focal_point);
    return view;
}

Shot ShotComposer::snapshot() {
    Shot shot = compose();
    if (shot.camera.identity == 0) shot.camera = automatic_camera();
    attach_charts(shot.overlays, OverlayMember::charts_of(scene_.overlays()));
    for (const auto& [plot, chart] : replayed_charts_) attach_charts(shot.overlays, {chart});
    return shot;
}

void ShotComposer::submit_reel() {
    if (std::exchange(is_submitted_, true)) return;
    last_shot_.reset();
    if (settings_.composes_shots()) visibility_check_.warn(scene_);
    reel_.frames = std::max(scene_.frame(), 1);
    reel_.timeline.automatic_camera = automatic_camera();
    std::vector<OverlayMember*> shown = scene_.overlays();
    std::erase_if(shown, [&](const OverlayMember* one) { return !overlays_shown_.contains(one->serial()); });
    if (settings_.composes_shots() || take_ != nullptr)
        reel_.timeline.charts = OverlayMember::charts_of(shown);
    for (const auto& [plot, chart] : replayed_charts_) reel_.timeline.charts.push_back(chart);
    if (take_ != nullptr) take_->end_recording(reel_.timeline.charts, auto_frame_bounds_);
    // A liaison that stood still in this scene says nothing of the time in a clip of it.
    std::erase_if(reel_.clocks, [](const auto& clock) { return clock.second.size() < 2; });
    scene_.director().service<Playback>().soundtrack = nullptr;
    if (!settings_.keeps_shots() || !reel_.timeline.is_empty())
        scene_.director().service<FilmResults>().reels.push_back(std::move(reel_));
}

}  // namespace oscar::classes
