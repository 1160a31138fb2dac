#include "renderers/common/sky.hpp"

#include <algorithm>

#include "stage/pictures/panorama.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar {

Sky::Sky(const Scenery& scenery) : scenery_(scenery) {
    const Shot& shot = scenery.shot;
    if (shot.background_picture) picture_ = scenery.files->texture(shot.background_picture->path);
    if (const std::optional<Environment>& around = shot.environment) {
        if (around->panorama) panorama_ = scenery.files->panorama(around->panorama->path);
        tint_ = around->color.linear() * static_cast<float>(around->intensity) * scenery.gain;
        is_backdrop_ = around->is_backdrop;
    }
    const int height = shot.settings.size.height;
    for (int y = 0; y < height; ++y)
        rows_.push_back(is_backdrop_ || is_clear()
                            ? tint_ * (is_clear() ? 0.0F : 1.0F)
                            : gradient_at(shot.background, (y + 0.5) / height).linear());
    for (const Scenery::Thing& thing : scenery.things) {
        if (thing.instance->is_ground) floor_ = thing.instance->material.color.linear();
    }
}

Vec3f Sky::behind(const Vec2f& place, const Vec2f& lean) const {
    if (has_even_rows())
        return rows_[std::clamp(static_cast<int>(place.y), 0, static_cast<int>(rows_.size()) - 1)];
    if (!picture_)
        return tint_ * panorama_->seen(scenery_.to_panorama *
                                       glm::normalize(scenery_.point_at(place) - Vec3f(lean, 0)));
    const Vec2f own(picture_->picture().size.width, picture_->picture().size.height);
    const Vec2f fits = 2.0F * scenery_.centre / own;
    const Vec2f drawn = own * std::max(fits.x, fits.y);
    // Keep filtering from wrapping round the picture's edges.
    const Vec2f margin = glm::min(glm::max(0.5F / own, 1.0F / drawn), 0.5F);
    const Vec2f at = glm::clamp(0.5F + (place - scenery_.centre) / drawn, margin, 1.0F - margin);
    return picture_->color_at({at.x, 1 - at.y}, 1 / std::sqrt(drawn.x * drawn.y));
}

Vec3f Sky::through_glass(const Vec2f& place, const Vec3f& direction) const {
    if (is_backdrop_) return light(direction);
    const float ahead = glm::smoothstep(0.35F, 0.85F, -direction.z);
    if (ahead == 0) return mirrored(direction, 0);
    const Vec2f bent = scenery_.is_orthographic
                           ? place
                           : glm::clamp(scenery_.place_of(direction), Vec2f(0), 2.0F * scenery_.centre);
    return glm::mix(mirrored(direction, 0), behind(bent, Vec2f(0)), ahead);
}

Vec3f Sky::mirrored(const Vec3f& direction, float blur) const {
    if (scenery_.shot.environment)
        return even_light(direction, 1) +
               (panorama_ ? tint_ * panorama_->light(scenery_.to_panorama * direction, blur) : tint_);
    const float height = glm::dot(direction, scenery_.up);
    const float soft = 0.03F + 0.6F * blur;
    const auto panel = [&](const Vec3f& middle, float cosine) {
        return glm::smoothstep(cosine - 1.5F * soft - 0.04F, cosine + 1.5F * soft + 0.04F,
                               glm::dot(direction, middle));
    };
    // A bright ceiling, dim walls, and a window on either side.
    const float above = 0.6F + 0.75F * glm::smoothstep(0.1F - soft, 0.9F + soft, height) +
                        1.2F * panel({-0.9F, 0.3F, -0.32F}, 0.85F) +
                        0.8F * panel({0.88F, 0.25F, -0.4F}, 0.88F);
    const Vec3f below =
        floor_ ? *floor_ * 1.5F : Vec3f(0.75F + 0.6F * glm::smoothstep(-soft, 0.9F + soft, -height));
    return glm::mix(below, Vec3f(above), glm::smoothstep(-soft, soft, height)) * scenery_.sky_light;
}

float Sky::even_light(const Vec3f& direction, float contrast) const {
    return (scenery_.sky_light + scenery_.ground_light +
            (scenery_.sky_light - scenery_.ground_light) * contrast * glm::dot(direction, scenery_.up)) /
           2;
}

Vec3f Sky::light(const Vec3f& direction) const {
    // A surface sees a whole half of the sky, which evens out a third of the contrast.
    return even_light(direction, 1.5F) +
           (panorama_ ? tint_ * panorama_->light(scenery_.to_panorama * direction) : tint_);
}

Vec3f Sky::light_on(const Vec3f& normal) const {
    return even_light(normal, 1) +
           (panorama_ ? tint_ * panorama_->light_on(scenery_.to_panorama * normal) : tint_);
}

Vec3f Sky::pick(const Vec2f& chance) const {
    return panorama_->pick(chance) * scenery_.to_panorama;
}

float Sky::density(const Vec3f& direction) const {
    return panorama_->density(scenery_.to_panorama * direction);
}

}  // namespace oscar
