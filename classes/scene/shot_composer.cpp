#include "classes/scene/shot_composer.hpp"

#include "classes/cast/label.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "director/director.hpp"
#include "stage/framing.hpp"

namespace oscar {

ShotComposer::ShotComposer(const Scene& scene, const SceneRenderer& renderer, double fps)
    : scene_(scene), renderer_(renderer), production_(scene.director().service<Production>()) {
    reel_.fps = fps;
    reel_.scene = scene.made_at();
}

Camera* ShotComposer::camera() const {
    Camera* chosen = renderer_.cameras.is_set() ? nullptr : scene_.camera().get();
    if (chosen != nullptr) return chosen;
    for (Camera* one :
         renderer_.cameras.is_set() ? renderer_.cameras().get() : scene_.director().kept<Camera>()) {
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

Shot ShotComposer::compose() {
    Shot shot{.time = scene_.time(),
              .settings = renderer_.settings(),
              .up = scene_.up().unit,
              .background = scene_.background().stops};
    Camera* lens = camera();
    if (lens != nullptr) shot.camera = lens->view();
    for (const Actor* actor : actors()) {
        if (!actor->is_shown()) continue;
        actor->add_instances(shot.up, shot.instances);
        if (lens == nullptr) seen_without_camera_.add(actor->own_bounds(true));
    }
    const std::vector<Light*> lights =
        renderer_.lights.is_set() ? renderer_.lights().get() : scene_.cast_of<Light>();
    shot.studio_lights = lights.empty();
    for (const Light* light : lights) {
        if (light->visible()) shot.lights.push_back(light->shine());
    }
    for (const Label* label : scene_.cast_of<Label>()) {
        if (label->visible()) shot.captions.push_back(label->caption(shot.background));
    }
    return shot;
}

void ShotComposer::shoot(bool is_closing) {
    const std::int64_t tick = scene_.director().schedule().tick();
    if (handed_over_ || std::exchange(last_tick_, tick) == tick) return;
    if (Camera* lens = camera()) lens->prepare();
    if (!production_.looks_at_shots() && tick > 0) return;  // the first is composed for its errors
    Shot shot = compose();
    sight_.look(shot, camera(), actors());
    if (!production_.makes_film) return;
    reel_.timeline.add(shot);
    if (!production_.is_live || !production_.draw_ahead || scene_.seconds_to_next_frame() > 0 || is_closing)
        return;
    if (shot.camera.identity == 0) shot.camera = automatic_camera();
    production_.draw_ahead(std::move(shot));
}

View ShotComposer::automatic_camera() const {
    View view{.position = flattering_direction(scene_.up().unit, seen_without_camera_)};
    view.up = true_up(scene_.up().unit, view.position);
    return framed(view, seen_without_camera_, scene_.picture_size().aspect());
}

Shot ShotComposer::snapshot() {
    Shot shot = compose();
    if (shot.camera.identity == 0) shot.camera = automatic_camera();
    return shot;
}

void ShotComposer::hand_over() {
    if (std::exchange(handed_over_, true)) return;
    if (production_.looks_at_shots()) sight_.warn(scene_);
    reel_.frames = std::max(scene_.frame(), 1);
    reel_.timeline.automatic_camera = automatic_camera();
    if (!production_.makes_film || !reel_.timeline.is_empty()) production_.reels.push_back(std::move(reel_));
}

}  // namespace oscar
