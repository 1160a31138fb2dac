#pragma once

// Fills, composites and scales RGBA images. Alpha is premultiplied unless a function says otherwise.

#include "stage/color/color.hpp"
#include "stage/composition.hpp"

namespace oscar::recorder {

/// A vertical gradient through `colors`, from top to bottom. With no colours the image is transparent.
Image filled(Size size, const std::vector<Color>& colors);
/// Composites `above` over `below` with its top left at `corner`, clipped to `below`.
void composite_over(Image& below, const Image& above, glm::ivec2 corner);
/// Blends in a layer's picture, of the same size, according to the layer's opacity and wipe.
void blend_layer(Image& below, const Image& above, const Layer& layer);
/// Downsamples with a box filter.
Image scaled_down(const Image& image, Size size);
/// Converts premultiplied alpha to the straight alpha that files store.
Image with_straight_alpha(Image image);
Image on_white(Image image);

}  // namespace oscar::recorder
