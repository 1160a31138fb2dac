// Shades a whole picture tile by tile, with the antialiasing that its quality asks for.

#if defined(OSCAR_PICTURE) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PICTURE
#undef OSCAR_PICTURE
#else
#define OSCAR_PICTURE
#endif

#include "renderers/raster/bins.hpp"
#include "renderers/shading/shader.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class SampleRecording;

/// If `bins` is null, camera rays are traced instead of rasterised. A `recording` keeps the samples for blur.
Image shade_picture(const Shader& shader, const SampleGrid& grid, const Bins* bins,
                    SampleRecording* recording = nullptr);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
