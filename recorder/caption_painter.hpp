#pragma once

#include <memory>

#include "stage/shot.hpp"

namespace oscar {

/// Draws captions over pictures. Sizes and margins follow the picture's height, so the layout is the same at
/// any size. For one thread at a time.
class CaptionPainter {
public:
    CaptionPainter();
    CaptionPainter(const CaptionPainter&) = delete;
    CaptionPainter& operator=(const CaptionPainter&) = delete;
    ~CaptionPainter();

    void paint(const std::vector<Caption>& captions, Image& image);

private:
    struct Fonts;
    std::unique_ptr<Fonts> fonts_;
};

}  // namespace oscar
