#include "renderers/common/stroke.hpp"

namespace oscar::renderers {
namespace {

/// In a small picture a line stays a pixel wide, unless it was meant to be thinner.
float half_width_in_picture(double width, int height) {
    constexpr double widest = 4096;
    return static_cast<float>(std::min(std::max(width * height / 720, std::min(width, 1.0)), widest) / 2);
}

}  // namespace

StrokeMaker::StrokeMaker(const Scenery& shown, std::size_t index)
    : scenery(shown),
      particles(scenery.lines[index].geometry->as<ParticleSet>()),
      magnification(std::max(scenery.centre.y / 360, 1.0F)),
      half_width(half_width_in_picture(scenery.lines[index].instance->material.pixel_width,
                                       scenery.shot.settings.size.height)),
      depths{scenery.is_orthographic ? scenery.depths.low : std::max(scenery.depths.low, 1e-6),
             std::min<double>(scenery.depths.high, far_away)},
      low(-half_width - Stroke::fringe),
      high(2.0 * Vec2(scenery.centre) - low),
      transform_(scenery.lines[index].transform),
      zoom_(1.0 / scenery.pixel_size),
      material_(*scenery.lines[index].instance, *scenery.lines[index].geometry, scenery.files),
      index_(static_cast<std::uint32_t>(index)) {}

Stroke StrokeMaker::stroke(const Vec3f& from, const Vec3f& to, std::uint32_t point, bool is_dot) const {
    const Vec3f color = has_colors() ? material_.shade({.primitive = point}).color : material_.base().color;
    const float fraction = particles.radius_at(point) / particles.radius;
    return {from,
            to,
            glm::min(color * scenery.gain, 1.0F),
            fraction > 0 ? half_width * std::min(fraction, 1.0F) : 0,
            material_.base().opacity,
            2 * index_ + (is_dot ? 1 : 0)};
}

}  // namespace oscar::renderers
