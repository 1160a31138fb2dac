#pragma once

#include "renderers/raytracer/raster/bins.hpp"
#include "renderers/raytracer/shader.hpp"

namespace oscar {

/// Shades the samples that a quality asks for. Without `bins`, rays find what the camera sees.
Image shade_picture(const Shader& shader, const SampleGrid& grid, const Bins* bins);

}  // namespace oscar
