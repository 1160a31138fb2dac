#pragma once

// Shades a whole picture tile by tile, with the antialiasing that its quality asks for.

#include "renderers/raytracer/raster/bins.hpp"
#include "renderers/raytracer/shader.hpp"

namespace oscar::renderers {

/// If `bins` is null, camera rays are traced instead of rasterised.
Image shade_picture(const Shader& shader, const SampleGrid& grid, const Bins* bins);

}  // namespace oscar::renderers
