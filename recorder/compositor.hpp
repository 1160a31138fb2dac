#pragma once

#include <list>

#include "base/notices.hpp"
#include "recorder/media.hpp"
#include "recorder/overlay_painter.hpp"
#include "stage/composition.hpp"

namespace oscar {

/// Puts a frame together from its 3D pictures, videos and overlays. For one thread at a time.
class Compositor {
public:
    explicit Compositor(Notices& notices) : notices_(notices) {}

    /// Every pane with a shot has its picture. The result lasts until the next call, and as long as `frame`.
    const Image& compose(const Composition& frame);

private:
    struct OpenFile {
        std::string path;
        Size pane;
        std::unique_ptr<MediaReader> reader;
    };

    Image draw(const Layer& layer, Size size);
    Image draw(const Pane& pane, Size film);
    MediaReader& reader_for(const std::string& path, Size pane);
    void paint(const std::vector<Overlay>& overlays, Image& image, PaintJob job);

    Notices& notices_;
    std::unique_ptr<OverlayPainter> painter_;
    std::list<OpenFile> files_;  ///< The last used is first.
    Image result_;
};

}  // namespace oscar
