#pragma once

// The interface that every renderer implements: a shot and its geometry go in, and an image comes out.

#include <span>
#include <string>

#include "stage/data/geometry.hpp"
#include "stage/shot.hpp"

namespace oscar::inline stage {

/// A renderer may keep whatever speeds up the next shot, but the picture must depend on nothing but the shot.
/// Calls come one at a time, though not always from the same thread.
class Renderer {
public:
    virtual ~Renderer() = default;

    /// Identifies whatever besides OSCAR's own build decides its pixels, such as a driver's version.
    virtual std::string version(const Shot& shot) = 0;
    /// Tells the user what it cannot draw of a shot, whether or not that is in the cache. This and `version`
    /// may be called while another shot is being drawn.
    virtual void warn_of(const Shot& /*shot*/) {}
    /// `geometry` holds the result of each instance's recipe. Overlays are not the renderer's to draw.
    virtual Image draw(const Shot& shot, std::span<const GeometryPtr> geometry) = 0;
};

}  // namespace oscar::inline stage
