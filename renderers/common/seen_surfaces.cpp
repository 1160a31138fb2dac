#include "renderers/common/seen_surfaces.hpp"

namespace oscar::renderers {

SeenSurfaces::SeenSurfaces(const Scenery& scenery, bool has_veils)
    : scenery_(scenery),
      size_(scenery.shot.settings.size.width, scenery.shot.settings.size.height),
      blocks_((size_ + DepthPlanes::block_side - 1) / DepthPlanes::block_side),
      wanted_columns_(size_.x / wanted_side + 1),
      is_wanted_(static_cast<std::size_t>(wanted_columns_) * (size_.y / wanted_side + 1)),
      solid(scenery.instances.empty() ? 0 : index_of({0, blocks_.y * DepthPlanes::block_side})),
      veil(has_veils ? solid.nearness.size() : 0),
      veil_light(veil.nearness.size()) {}

bool SeenSurfaces::is_on_surface(const Vec3f& point) const {
    constexpr float tolerance = 0.5F;  // pixels, along the normal
    const glm::ivec2 pixel(point);
    if (point.x < 0 || point.y < 0 || pixel.x >= size_.x || pixel.y >= size_.y) return false;
    const std::size_t index = index_of(pixel);
    const float unit = nearness_of_pixel(scenery_, point.z);
    const auto lies_on = [&](const DepthPlanes& planes) {
        if (!planes.has(index)) return false;
        const Vec2f gradient(planes.across[index], planes.down[index]);
        const float height =
            point.z - planes.nearness[index] - glm::dot(gradient, Vec2f(point) - Vec2f(pixel) - 0.5F);
        return height * height < tolerance * tolerance * (unit * unit + glm::dot(gradient, gradient));
    };
    return lies_on(solid) || lies_on(veil);
}

void SeenSurfaces::want(Vec2f low, Vec2f high) {
    const auto cell_of = [&](Vec2f position) {
        return glm::ivec2(glm::clamp(position, Vec2f(0), Vec2f(size_ - 1))) / wanted_side;
    };
    const glm::ivec2 first = cell_of(low);
    const glm::ivec2 last = cell_of(high);
    for (int y = first.y; y <= last.y; ++y)
        std::fill_n(&is_wanted_[y * wanted_columns_ + first.x], last.x - first.x + 1, 1);
}

bool SeenSurfaces::is_wanted(glm::ivec2 pixel) const {
    return pixel.x < size_.x && pixel.y < size_.y &&
           is_wanted_[pixel.y / wanted_side * wanted_columns_ + pixel.x / wanted_side] != 0;
}

}  // namespace oscar::renderers
