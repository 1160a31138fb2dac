#pragma once

// Fills, composites and scales RGBA images. Alpha is premultiplied unless a function says otherwise.

#include "stage/color/color.hpp"
#include "stage/composition.hpp"

namespace oscar::recorder {

/// A vertical gradient through `colors`, from top to bottom. With no colours the image is transparent.
Image filled(Size size, const std::vector<Color>& colors);
/// Where the top left of a picture of size `inner` goes, to be in the middle of `outer`.
inline glm::ivec2 centred(Size inner, Size outer) {
    return glm::ivec2(outer.width - inner.width, outer.height - inner.height) / 2;
}
/// Composites `above` over `below` with its top left at `corner`, clipped to `below`.
void composite_over(Image& below, const Image& above, glm::ivec2 corner, double opacity = 1);
/// Goes from `picture` towards `incoming`, of the same size, as far as the layer's dissolve and wipe have
/// come. `strength` scales that.
void mix_in(Image& picture, const Image& incoming, const Layer& layer, double strength);
/// Downsamples with a box filter.
Image scaled_down(const Image& image, Size size);
/// Converts premultiplied alpha to the straight alpha that files store.
Image with_straight_alpha(Image image);
Image on_white(Image image);

}  // namespace oscar::recorder
