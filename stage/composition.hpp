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
    /// Rounds the corner to a pixel, in such a way that adjacent areas leave no gap. A half always goes up,
    /// so that an area keeps its size when it is moved by whole pixels.
    glm::ivec2 first_pixel(Size whole) const {
        return glm::round(corner * Vec2(whole.width, whole.height) + 1e-6);
    }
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
        double speed = 1;         ///< In slow motion, the shutter is open for less of the scene's time.
        std::uint32_t layer = 0;  ///< Unless it is 0, only this one of the shot's `layers` is shown.

        void fields(auto& visit) { visit(reel, time, camera, has_overlays, speed, layer); }
    };
    struct MediaMoment {
        std::string path;
        double time = 0;
        bool is_cropped = false;  ///< Whether it is cropped to fill the pane, or else shown whole.
        Color mean_color;         ///< What the words of transparent layers above it must contrast with.

        void fields(auto& visit) { visit(path, time, is_cropped, mean_color); }
    };

    Area area;
    std::vector<Color> background;       ///< Gradient stops from top to bottom. Empty means transparent.
    std::vector<Color> backdrop_colors;  ///< The colours that overlays must contrast with.
    std::optional<SceneMoment> scene;
    std::optional<MediaMoment> media;
    std::vector<Overlay> overlays;
    bool is_framed = false;
    double opacity = 1;

    // Not archived: the shot that `scene` resolves to, and the image that is rendered from it.
    std::optional<Shot> shot;
    std::shared_ptr<std::optional<Image>> picture;
    /// Whether it holds a further renderer's picture, which lies under the overlays of the pane before it.
    bool is_render_layer = false;

    void fields(auto& visit) {
        visit(area, background, backdrop_colors, scene, media, overlays, is_framed, opacity);
    }
};

enum class Side : std::uint8_t { left, right, top, bottom };
inline std::vector<std::string> names_of(Side /*tag*/) {
    return {"left", "right", "top", "bottom"};
}

/// What one of an editor's cues shows.
struct Layer {
    std::vector<Pane> panes;
    std::vector<Overlay> overlays;  ///< Drawn over all the panes.
    bool is_inset = false;
    /// Whether the lower layers show where it is transparent. Otherwise it takes their place.
    bool is_over = false;
    /// How many of the layers just under it its dissolve or wipe takes away, if it `is_over` the others.
    std::uint32_t outgoing = 0;
    double opacity = 1;
    double dissolve_fraction = 1;  ///< How far a dissolve has brought it up, from 0 to 1.
    double wipe_fraction = 1;      ///< How far a wipe has revealed it.
    Side wipe_from = Side::left;

    bool has_full_strength() const { return opacity >= 1 && dissolve_fraction >= 1 && wipe_fraction >= 1; }
    bool hides_lower_layers() const { return !is_over && has_full_strength(); }
    void fields(auto& visit) {
        visit(panes, overlays, is_inset, is_over, outgoing, opacity, dissolve_fraction, wipe_fraction,
              wipe_from);
    }
};

/// All that one frame of a film needs.
struct Composition {
    Size size;
    std::vector<Color> background;
    std::vector<Layer> layers;  ///< From bottom to top.
    std::vector<Overlay> subtitles;

    /// The shot in the first pane of the highest layer that has one. An inset counts only if no lower layer
    /// has a shot. Null if there is none.
    Shot* main_shot();
    /// Whether the finished frame may have pixels that are not opaque.
    bool is_transparent() const;

    static Composition of(Shot shot);
    void fields(auto& visit) { visit(size, background, layers); }
};

}  // namespace oscar::inline stage
