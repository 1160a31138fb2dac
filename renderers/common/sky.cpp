#include "renderers/common/sky.hpp"

#include <algorithm>

#include "stage/pictures/panorama.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::renderers {

Sky::Sky(const Scenery& scenery) : scenery_(scenery) {
    const Shot& shot = scenery.shot;
    if (const std::optional<Environment>& around = shot.environment) {
        if (around->panorama) panorama_ = scenery.files->panorama(around->panorama->path);
        tint_ = around->color.linear() * static_cast<float>(around->intensity) * scenery.gain;
        is_backdrop_ = around->is_backdrop;
    }
    const int height = shot.settings.size.height;
    for (int y = 0; y < height; ++y)
        rows_.push_back(is_backdrop_ || is_transparent()
                            ? tint_ * (is_transparent() ? 0.0F : 1.0F)
                            : gradient_at(shot.background, (y + 0.5) / height).linear());
    for (const Scenery::SceneInstance& object : scenery.instances) {
        if (object.instance->is_ground) floor_ = object.instance->material.color.linear();
    }
}

Vec3f Sky::background_at(const Vec2f& pixel, const Vec2f& lens_shear) const {
    if (has_uniform_rows())
        return rows_[std::clamp(static_cast<int>(pixel.y), 0, static_cast<int>(rows_.size()) - 1)];
    const Image* image = plate();
    if (image == nullptr)
        return tint_ * panorama_->background(scenery_.to_panorama * glm::normalize(scenery_.unproject(pixel) -
                                                                                   Vec3f(lens_shear, 0)));
    const glm::ivec2 at =
        glm::clamp(glm::ivec2(pixel), {0, 0}, {image->size.width - 1, image->size.height - 1});
    const std::uint8_t* bytes = image->pixel(at.x, at.y);
    return {linear_of(bytes[0]), linear_of(bytes[1]), linear_of(bytes[2])};
}

Vec3f Sky::refracted_radiance(const Vec2f& pixel, const Vec3f& direction) const {
    if (is_backdrop_) return radiance(direction);
    const float ahead = glm::smoothstep(0.35F, 0.85F, -direction.z);
    if (ahead == 0) return reflected_radiance(direction, 0);
    const Vec2f bent = scenery_.is_orthographic
                           ? pixel
                           : glm::clamp(scenery_.project(direction), Vec2f(0), 2.0F * scenery_.centre);
    return glm::mix(reflected_radiance(direction, 0), background_at(bent, Vec2f(0)), ahead);
}

Vec3f Sky::reflected_radiance(const Vec3f& direction, float blur) const {
    if (scenery_.shot.environment)
        return ambient_light(direction, 1) +
               (panorama_ ? tint_ * panorama_->radiance(scenery_.to_panorama * direction, blur) : tint_);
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

float Sky::ambient_light(const Vec3f& direction, float contrast) const {
    return (scenery_.sky_light + scenery_.ground_light +
            (scenery_.sky_light - scenery_.ground_light) * contrast * glm::dot(direction, scenery_.up)) /
           2;
}

Vec3f Sky::radiance(const Vec3f& direction) const {
    // A surface sees a whole half of the sky, which evens out a third of the contrast.
    return ambient_light(direction, 1.5F) +
           (panorama_ ? tint_ * panorama_->radiance(scenery_.to_panorama * direction) : tint_);
}

Vec3f Sky::irradiance(const Vec3f& normal) const {
    return ambient_light(normal, 1) +
           (panorama_ ? tint_ * panorama_->irradiance(scenery_.to_panorama * normal) : tint_);
}

Vec3f Sky::sample(const Vec2f& random) const {
    return panorama_->sample_direction(random) * scenery_.to_panorama;
}

float Sky::pdf(const Vec3f& direction) const {
    return panorama_->pdf(scenery_.to_panorama * direction);
}

}  // namespace oscar::renderers
