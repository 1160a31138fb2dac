#pragma once

#include <functional>
#include <memory>

#include "base/notices.hpp"
#include "stage/shot.hpp"

namespace oscar {

struct PaintJob {
    std::vector<Color> paper;  ///< The background, from top to bottom.
    std::optional<View> camera;
    /// The pixels that a `height` of 1 stands for. Unless given, the picture's height.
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

// These are in the late library `text`.

std::unique_ptr<OverlayPainter> make_overlay_painter(Notices& notices);
/// Of the installed fonts, their settings, and the libraries that draw them.
Digest fonts_identity();
/// An error, naming the nearest, if the family is not installed.
void check_font_family(const std::string& family);
/// The loops round letters of size 1, whose first line stands on the x axis.
std::vector<std::vector<Vec2>> outline_letters(const LetterOrder& order, Notices& notices);

}  // namespace oscar
