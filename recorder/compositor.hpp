#pragma once

// Puts a frame together from its 3D pictures, videos and overlays. For one thread at a time.

#include <span>

#include "base/notices.hpp"
#include "recorder/media_pool.hpp"
#include "recorder/overlay_painter.hpp"
#include "stage/composition.hpp"

namespace oscar::recorder {

class Compositor {
public:
    explicit Compositor(Notices& notices) : notices_(notices) {}

    /// Every pane that has a shot must already have its picture. The result is valid until the next call, and
    /// only while `frame` lives.
    const Image& compose(const Composition& frame);

private:
    /// A pane, followed by its render layers.
    using PaneGroup = std::span<const Pane>;

    /// A layer by itself, at full strength.
    Image draw(const Layer& layer, Size size);
    Image draw(PaneGroup group, Size film);
    void draw_over(Image& below, const Layer& layer);
    void draw_over(Image& below, std::span<const Pane> panes, double opacity);
    void draw_group_over(Image& below, PaneGroup group, double opacity);
    void paint(const std::vector<Overlay>& overlays, Image& image, PaintJob job);

    Notices& notices_;
    std::unique_ptr<OverlayPainter> painter_;
    MediaPool media_;
    std::vector<Color> paper_beneath_;  ///< What lies under the layer that is being drawn, if that shows.
    Image result_;
};

}  // namespace oscar::recorder
