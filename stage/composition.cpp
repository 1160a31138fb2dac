#include "stage/composition.hpp"

#include <algorithm>

#include "stage/render_layers.hpp"

namespace oscar::inline stage {

Shot* Composition::main_shot() {
    Shot* found = nullptr;
    for (Layer& layer : layers) {
        std::optional<Shot>& shot = layer.panes[0].shot;
        if (shot && (found == nullptr || !layer.is_inset)) found = &*shot;
    }
    return found;
}

bool Composition::is_transparent() const {
    const auto clears_lower_layers = [](const Layer& layer) {
        return !layer.is_over && layer.panes[0].backdrop_colors.empty();
    };
    return std::ranges::any_of(layers, clears_lower_layers) ||
           (background.empty() && (layers.empty() || !layers[0].hides_lower_layers()));
}

Composition Composition::of(Shot shot) {
    Composition frame{.size = shot.settings.size, .layers = {Layer()}};
    std::vector<Pane>& panes = frame.layers[0].panes;
    for (Shot& own : drawn_layers_of(std::move(shot))) {
        Pane pane{.backdrop_colors = own.background,
                  .overlays = std::move(own.overlays),
                  .is_render_layer = !panes.empty()};
        pane.shot = std::move(own);
        panes.push_back(std::move(pane));
    }
    return frame;
}

}  // namespace oscar::inline stage
