#pragma once

// Makes a shot's plate: its backdrop as the camera sees it, pixel for pixel. Blurring it once, with the
// lens's whole disc, is smoother and quicker than sampling the lens for it.

#include "stage/pictures/texture.hpp"
#include "stage/shot.hpp"

namespace oscar::renderers {

/// The picture, cropped to fill `size`.
Image plate_of(const Texture& picture, Size size);
/// The diameter, in pixels, of the circle of confusion of a point that is `depth` from the camera.
double confusion_diameter(const Shot& shot, double depth);
/// The same for a point of the backdrop.
double backdrop_confusion_diameter(const Shot& shot);
/// Spreads the light of each pixel of an opaque image evenly over a disc.
Image defocused(Image image, double diameter);

}  // namespace oscar::renderers
