#pragma once

// Clips sticks to the view, and cuts them into strokes.

#include "renderers/common/seen_surfaces.hpp"
#include "renderers/common/stroke.hpp"

namespace oscar::renderers {

/// Asks for the surfaces that the lines may be hidden by.
void want_surfaces_at_lines(const StrokeMaker& maker, SeenSurfaces& seen);
/// Lines that crowd on a surface are faded or left out, so that its colours show. Lines in the open never
/// are.
Buffer<Stroke> line_strokes(const StrokeMaker& maker, const SeenSurfaces& seen);

}  // namespace oscar::renderers
