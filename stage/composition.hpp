#pragma once

// Describes one frame of an edited film as plain data: layers of panes, each with a scene or a picture.

#include <memory>

#include "stage/shot.hpp"

namespace oscar::inline stage {

/// A rectangle in fractions of a picture's width and height, measured from the top left.
struct Area {
    Vec2 corner{0};
    Vec2 size{1};

    Area part(const Area& inner) const { return {corner + inner.corner * size, inner.size * size}; }
    /// Rounds the corner to a pixel, in such a way that adjacent areas leave no gap.
    glm::ivec2 first_pixel(Size whole) const { return glm::round(corner * Vec2(whole.width, whole.height)); }
    Size pixels(Size whole) const {
        const glm::ivec2 sides = glm::max(Area{corner + size}.first_pixel(whole) - first_pixel(whole), 1);
        return {sides.x, sides.y};
    }
    bool operator==(const Area&) const = default;
    void fields(auto& visit) { visit(corner, size); }
};

/// One rectangle of a frame: a background, a scene or a picture on that, and overlays on top.
struct Pane {
    struct SceneMoment {
        std::uint64_t reel = 0;
        double time = 0;
        Identity camera = 0;  ///< 0 selects the scene's own camera.
        bool has_overlays = true;
        double speed = 1;  ///< In slow motion, the shutter is open for less of the scene's time.

        void fields(auto& visit) { visit(reel, time, camera, has_overlays, speed); }
    };
    struct MediaMoment {
        std::string path;
        double time = 0;
        bool is_cropped = false;  ///< Whether it is cropped to fill the pane, or else shown whole.

        void fields(auto& visit) { visit(path, time, is_cropped); }
    };

    Area area;
    std::vector<Color> background;       ///< Gradient stops from top to bottom. Empty means transparent.
    std::vector<Color> backdrop_colors;  ///< The colours that overlays must contrast with.
    std::optional<SceneMoment> scene;
    std::optional<MediaMoment> media;
    std::vector<Overlay> overlays;
    bool is_framed = false;

    // Not archived: the shot that `scene` resolves to, and the image that is rendered from it.
    std::optional<Shot> shot;
    std::shared_ptr<std::optional<Image>> picture;

    void fields(auto& visit) { visit(area, background, backdrop_colors, scene, media, overlays, is_framed); }
};

enum class Side : std::uint8_t { left, right, top, bottom };
inline std::vector<std::string> names_of(Side /*tag*/) {
    return {"left", "right", "top", "bottom"};
}

/// What one of an editor's cues shows.
struct Layer {
    std::vector<Pane> panes;
    std::vector<Overlay> overlays;  ///< Drawn over all the panes.
    bool is_inset = false;          ///< An inset lies on top of the lower layers, and does not replace them.
    double opacity = 1;
    double wipe_fraction = 1;  ///< How far a wipe has revealed the layer, from 0 to 1.
    Side wipe_from = Side::left;

    bool hides_lower_layers() const { return !is_inset && opacity >= 1 && wipe_fraction >= 1; }
    void fields(auto& visit) { visit(panes, overlays, is_inset, opacity, wipe_fraction, wipe_from); }
};

/// All that one frame of a film needs.
struct Composition {
    Size size;
    std::vector<Color> background;
    std::vector<Layer> layers;  ///< From bottom to top.
    std::vector<Overlay> subtitles;

    /// The shot in the first pane of the highest layer that has one. An inset counts only if no lower layer
    /// has a shot. Null if there is none.
    Shot* main_shot() {
        Shot* found = nullptr;
        for (Layer& layer : layers) {
            if (layer.panes[0].shot && (found == nullptr || !layer.is_inset)) found = &*layer.panes[0].shot;
        }
        return found;
    }

    static Composition of(Shot shot) {
        Composition frame{.size = shot.settings.size,
                          .layers = {{.panes = {{.backdrop_colors = shot.background,
                                                 .overlays = std::move(shot.overlays)}}}}};
        frame.layers[0].panes[0].shot = std::move(shot);
        return frame;
    }
    void fields(auto& visit) { visit(size, background, layers); }
};

}  // namespace oscar::inline stage
