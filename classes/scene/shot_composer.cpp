#include "classes/scene/shot_composer.hpp"

#include "classes/cast/inheritance.hpp"
#include "classes/data/liaison.hpp"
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
#include "stage/pictures/texture.hpp"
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
    for (const SceneRenderer* renderer : renderers) {
        if (std::string path = renderer->scene_file(); !path.empty()) reel_.files.push_back(std::move(path));
    }
    scene.director().service<Playback>().soundtrack = &reel_.soundtrack;
}

SceneCamera* ShotComposer::camera() const {
    SceneCamera* chosen = renderer_.cameras.is_set() ? nullptr : scene_.camera().get();
    if (chosen != nullptr) return chosen;
    for (SceneCamera* one :
         renderer_.cameras.is_set() ? renderer_.cameras().get() : scene_.director().kept<SceneCamera>()) {
        if (one->visible() && (chosen == nullptr || one->turned_on_at() > chosen->turned_on_at()))
            chosen = one;
    }
    return chosen;
}

std::vector<Actor*> ShotComposer::actors() const {
    if (!renderer_.actors.is_set()) return scene_.cast_of<Actor>();
    std::vector<Actor*> listed = scene_.director().kept<Actor>();
    Scene::keep_only(listed, renderer_.actors().get(), scene_.director().next_serial());
    return listed;
}

void ShotComposer::add_lighting(Shot& shot) const {
    const std::vector<LightSource*> lights =
        renderer_.lights.is_set() ? renderer_.lights().get() : scene_.cast_of<LightSource>();
    shot.studio_lights = lights.empty();
    for (const LightSource* light : lights) {
        if (light->visible()) light->add_to(shot);
    }
    shot.ambient = scene_.ambient();
    if (const std::optional<double> distance = scene_.fog())
        shot.fog = {scene_.fog_start(), *distance, scene_.fog_color()};

    // With a picture behind the actors, `background` is what overlays must stand out from.
    geometry::FileShapes& files = *scene_.director().service<geometry::GeometryStore>().file_shapes;
    const auto show = [&](const Vec3f& light) {
        shot.background = {Color::from_linear(glm::min(light, 1.0F))};
    };
    if (const std::optional<FileName>& picture = scene_.background_image()) {
        shot.background_picture = {picture->path, files.texture_hash(picture->path)};
        show(files.texture(picture->path)->color_at(Vec2f(0.5), 1e6));
    }
    if (!shot.environment) return;
    Environment& env = *shot.environment;
    env.is_backdrop = env.is_backdrop && !shot.background_picture && !shot.background.empty();
    if (env.is_backdrop)
        show(env.color.linear() * static_cast<float>(env.intensity) *
             (env.panorama ? files.panorama(env.panorama->path)->irradiance({0, 0.5, -0.87}) : Vec3f(1)));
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
    if (shot.camera.identity == 0 && recorded->camera.identity != 0) {
        shot.camera = placed(recorded->camera);
        std::ranges::transform(recorded->other_cameras, std::back_inserter(shot.other_cameras), placed);
    }
    const bool has_background = scene_.background.is_set() || scene_.background_image.is_set();
    if (shot.studio_lights) {
        shot.studio_lights = recorded->studio_lights;
        shot.lights = recorded->lights;
        for (Light& light : shot.lights) {
            light.position = transform_point(placement, light.position);
            if (Mat3(placement) != Mat3(1)) light.to_light = unit_or_zero(Mat3(placement) * light.to_light);
        }
        shot.environment = recorded->environment;
        if (shot.environment && has_background) shot.environment->is_backdrop = false;
        if (!scene_.ambient.is_set()) shot.ambient = recorded->ambient;
    }
    if (!has_background && !(shot.environment && shot.environment->is_backdrop && !recorded->environment)) {
        shot.background = recorded->background;
        shot.background_picture = recorded->background_picture;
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
    const Actor* replay = nullptr;
    for (const Actor* actor : actors()) {
        if (!actor->is_shown()) continue;
        const std::size_t first = shot.instances.size();
        actor->add_instances({shot.up, shot.settings.quality}, shot.instances);
        const std::span own = std::span(shot.instances).subspan(first);
        motion_paths_.add_motion_paths(*actor, own);
        for (Instance& instance : own) {
            if (instance.name.empty()) instance.name = actor->name().empty() ? actor->role : actor->name();
        }
        if (replay == nullptr && dynamic_cast<const Take*>(actor->modeler().get()) != nullptr) replay = actor;
        if (scene_camera == nullptr) auto_frame_bounds_.add(actor->own_bounds(true));
    }
    geometry::budget_displacements(shot);
    add_lighting(shot);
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
        if (SceneCamera* scene_camera = camera()) scene_camera->prepare();
    });
    record_clocks();
    if (!settings_.composes_shots() && take_ == nullptr && tick > 0)
        return;  // the first is composed for its errors
    Shot shot = with_client_rollback(scene_.director(), [&] { return compose(); });
    visibility_check_.check_shot(shot, camera(), actors());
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
