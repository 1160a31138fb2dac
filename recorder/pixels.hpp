#pragma once

#include "stage/color/color.hpp"
#include "stage/composition.hpp"

namespace oscar {

/// From top to bottom. With no colours it is clear.
Image filled(Size size, const std::vector<Color>& colors);
/// Lays one picture on another, as far as it fits.
void lay_over(Image& below, const Image& above, glm::ivec2 corner);
/// Brings in a layer's picture, which is as large, by its opacity and its wipe.
void mix_in(Image& below, const Image& above, const Layer& layer);
/// Each pixel is the mean of what it covers.
Image scaled_down(const Image& image, Size size);
/// With its colours no longer multiplied by alpha, as files have them.
Image with_straight_alpha(Image image);
Image on_white(Image image);

}  // namespace oscar
