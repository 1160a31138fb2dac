#pragma once

#include <memory>

#include "stage/shot.hpp"

namespace oscar {

/// Draws captions over pictures. Sizes and margins follow the picture's height, so the layout is the same at
/// any size. For one thread at a time.
class CaptionPainter {
public:
    virtual ~CaptionPainter() = default;
    virtual void paint(const std::vector<Caption>& captions, Image& image) = 0;
};

/// In the late library `text`.
std::unique_ptr<CaptionPainter> make_caption_painter();

}  // namespace oscar
