#pragma once

// The interface to 2D drawing and fonts. The implementation is in the late-loaded library `text`.

#include <functional>
#include <memory>

#include "base/notices.hpp"
#include "stage/shot.hpp"

namespace oscar::recorder {

struct PaintJob {
    std::vector<Color> paper;  ///< The background, from top to bottom.
    std::optional<Camera> camera;
    /// The number of pixels in an overlay `height` of 1. Defaults to the picture's height.
    std::optional<double> unit_height;
    std::function<const Image&(const std::string& path, Size size)> picture;
};

/// Draws overlays. Sizes and margins follow the picture's height, so the layout is the same at any size. For
/// one thread at a time.
class OverlayPainter {
public:
    virtual ~OverlayPainter() = default;
    virtual void paint(const std::vector<Overlay>& overlays, Image& image, const PaintJob& job) = 0;
};

std::unique_ptr<OverlayPainter> make_overlay_painter(Notices& notices);
/// A hash of the installed fonts, their settings, and the libraries that draw them.
Digest fonts_identity();
/// Throws, suggesting the nearest name, if the family is not installed.
void check_font_family(const std::string& family);
/// The glyph contours of a text at font size 1, with its first baseline on the x axis.
std::vector<std::vector<Vec2>> outline_letters(const TextOutlineRequest& order, Notices& notices);

}  // namespace oscar::recorder
