#include "stage/render_layers.hpp"

#include <unordered_set>

namespace oscar::inline stage {

Shot layer_of(const Shot& shot, std::uint32_t layer) {
    Shot own = shot;
    own.layers.clear();
    own.shutter_samples.clear();
    std::erase_if(own.instances, [&](const Instance& instance) { return instance.layer != layer; });
    if (layer == 0) return own;
    const RenderLayer& view = shot.layers.at(layer - 1);
    own.settings = view.settings;
    own.settings.size = shot.settings.size;
    own.camera = view.camera.value_or(shot.camera);
    own.studio_lights = view.studio_lights;
    own.lights = view.lights;
    own.environment = view.environment;
    own.overlays.clear();
    if (!view.is_drawn) return own;
    own.background.clear();
    own.background_picture.reset();
    own.background_video.reset();
    if (own.environment) own.environment->is_backdrop = false;
    return own;
}

std::vector<Shot> drawn_layers_of(Shot shot) {
    std::vector<Shot> shots;
    if (shot.layers.empty()) {
        shots.push_back(std::move(shot));
        return shots;
    }
    for (std::uint32_t layer = 0; layer <= shot.layers.size(); ++layer) {
        if (layer == 0 || shot.layers[layer - 1].is_drawn) shots.push_back(layer_of(shot, layer));
    }
    return shots;
}

void merge_layer(Shot& shot, const Shot& layer) {
    const auto own_identity = [](const Instance& one) { return identity_in_layer(one.identity, one.layer); };
    std::unordered_set<Identity> present;
    for (const Instance& instance : shot.instances) present.insert(own_identity(instance));
    for (const Instance& instance : layer.instances) {
        if (!present.contains(own_identity(instance))) shot.instances.push_back(instance);
    }
}

}  // namespace oscar::inline stage
