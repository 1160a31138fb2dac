#pragma once

#include <memory>

#include "stage/shot.hpp"

namespace oscar {

/// A part of a picture, in shares of its sides from the top left.
struct Area {
    Vec2 corner{0};
    Vec2 size{1};

    Area part(const Area& inner) const { return {corner + inner.corner * size, inner.size * size}; }
    /// Neighbours meet with no gap between them.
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
        Identity camera = 0;  ///< With 0, the scene's own.
        bool has_overlays = true;
        double speed = 1;  ///< In slow motion, the shutter is open for less of the scene's time.

        void fields(auto& visit) { visit(reel, time, camera, has_overlays, speed); }
    };
    struct MediaMoment {
        std::string path;
        double time = 0;
        bool is_cropped = false;  ///< To fill the pane. Otherwise all of it is shown.

        void fields(auto& visit) { visit(path, time, is_cropped); }
    };

    Area area;
    std::vector<Color> background;  ///< From top to bottom. With none it is clear.
    std::vector<Color> paper;       ///< What its overlays must stand out from.
    std::optional<SceneMoment> scene;
    std::optional<MediaMoment> media;
    std::vector<Overlay> overlays;
    bool is_framed = false;

    // Not stored: what the cut makes of `scene`, and what is drawn from that.
    std::optional<Shot> shot;
    std::shared_ptr<std::optional<Image>> picture;

    void fields(auto& visit) { visit(area, background, paper, scene, media, overlays, is_framed); }
};

enum class Side : std::uint8_t { left, right, top, bottom };
inline std::vector<std::string> names_of(Side /*tag*/) {
    return {"left", "right", "top", "bottom"};
}

/// What one of an editor's cues shows.
struct Layer {
    std::vector<Pane> panes;
    std::vector<Overlay> overlays;  ///< Over all of them.
    bool is_inset = false;          ///< It lies on what is below, and does not take its place.
    double opacity = 1;
    double wiped = 1;  ///< The share of it that has come in.
    Side wipe_from = Side::left;

    bool hides_the_rest() const { return !is_inset && opacity >= 1 && wiped >= 1; }
    void fields(auto& visit) { visit(panes, overlays, is_inset, opacity, wiped, wipe_from); }
};

/// All that one frame of a film needs.
struct Composition {
    Size size;
    std::vector<Color> background;
    std::vector<Layer> layers;  ///< The lowest is first.
    std::vector<Overlay> subtitles;

    /// The first of the top layer that has one and is no inset. Null if there is none.
    Shot* main_shot() {
        Shot* found = nullptr;
        for (Layer& layer : layers) {
            if (layer.panes[0].shot && (found == nullptr || !layer.is_inset)) found = &*layer.panes[0].shot;
        }
        return found;
    }

    static Composition of(Shot shot) {
        Composition frame{
            .size = shot.settings.size,
            .layers = {{.panes = {{.paper = shot.background, .overlays = std::move(shot.overlays)}}}}};
        frame.layers[0].panes[0].shot = std::move(shot);
        return frame;
    }
    void fields(auto& visit) { visit(size, background, layers); }
};

}  // namespace oscar
