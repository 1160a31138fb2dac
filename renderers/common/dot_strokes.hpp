#pragma once

// Turns the points of a cloud into strokes. However many points it has, those are no more than the pixels.

#include "base/buffer.hpp"
#include "renderers/common/stroke.hpp"

namespace oscar::renderers {

/// A dot for each point that is in view and is no stick's end. A large cloud keeps only the nearest of the
/// points that fall in one pixel.
Buffer<Stroke> dot_strokes(const StrokeMaker& maker);

}  // namespace oscar::renderers
