#pragma once

// Puts a frame together from its 3D pictures, videos and overlays. For one thread at a time.

#include <list>

#include "base/notices.hpp"
#include "recorder/media.hpp"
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
    std::list<OpenFile> files_;  ///< Most recently used first.
    Image result_;
};

}  // namespace oscar::recorder
