#include "renderers/common/ink.hpp"

#include "renderers/common/srgb_pixels.hpp"

namespace oscar::renderers {

InkCompositor::InkCompositor(const Scenery& scenery, const SeenSurfaces& seen)
    : scenery_(scenery), seen_(seen), sky_(scenery), fog_(scenery), volumes_(VolumeRays::of(scenery)) {}

Vec3f InkCompositor::position_at(glm::ivec2 pixel, float nearness) const {
    const Vec3f ahead = scenery_.unproject(Vec2f(pixel) + 0.5F);
    return scenery_.is_orthographic ? Vec3f(ahead.x, ahead.y, nearness) : ahead / nearness;
}

/// Eye-dome lighting: a pixel is darkened by the neighbours that rise in front of it, most by those towards
/// the key light. So slopes and the gaps behind outlines show, and what faces the camera keeps its colour.
float InkCompositor::eye_dome_shade(const InkTile& tile, int index) const {
    struct Neighbour {
        int x;
        int y;
        float distance;
        float weight;
    };
    static constexpr std::array<Neighbour, 8> neighbours{{{0, -4, 4, 0.34F},
                                                          {-4, 0, 4, 0.28F},
                                                          {4, 0, 4, 0.16F},
                                                          {0, 4, 4, 0.12F},
                                                          {-2, -2, 2.83F, 0.36F},
                                                          {2, -2, 2.83F, 0.24F},
                                                          {-2, 2, 2.83F, 0.18F},
                                                          {2, 2, 2.83F, 0.12F}}};
    const float nearness = tile.nearness[index];
    const float unit = nearness_of_pixel(scenery_, nearness);
    float shade = 0;
    for (const Neighbour& neighbour : neighbours) {
        const int other = index + neighbour.y * InkTile::side + neighbour.x;
        if (tile.alpha[other] == 0) continue;
        const float rise = std::max(tile.nearness[other] - nearness, 0.0F);
        shade += neighbour.weight * tile.alpha[other] * rise / (rise + unit * neighbour.distance);
    }
    return std::min(shade, 1.0F);
}

glm::vec4 InkCompositor::in_fog(const glm::vec4& light, glm::ivec2 pixel, float nearness) const {
    if (!fog_.is_on()) return light;
    const std::optional<Vec3f>& color = fog_.color();
    const glm::vec4 fog = color ? glm::vec4(*color, 1)
                                : glm::vec4(sky_.background_at(Vec2f(pixel) + 0.5F, scenery_.lens_shear),
                                            sky_.is_transparent() ? 0 : 1);
    return glm::mix(light, fog * light.a, fog_.at(position_at(pixel, nearness)));
}

std::vector<glm::vec4> InkCompositor::glows_before(const std::vector<InkedPixel>& inked) const {
    if (scenery_.volumes.empty()) return {};
    const float behind = scenery_.origin_offset();
    const float near = static_cast<float>(scenery_.depths.low) + behind;
    std::vector<VolumeRays::Ray> rays;
    for (const InkedPixel& one : inked) {
        const Vec3f point = position_at(one.pixel, one.nearness);
        const Vec3f origin = scenery_.is_orthographic ? Vec3f(point.x, point.y, behind) : Vec3f(0);
        const Vec3f direction = scenery_.is_orthographic ? Vec3f(0, 0, -1) : point / -point.z;
        rays.push_back({origin, direction, near, behind - point.z});
    }
    return volumes_->march(rays);
}

/// The ink takes the place of what shows through the veil. That is only estimated, but the error shrinks with
/// what the veil lets through, so a line never shows through one that is all but solid.
glm::vec4 InkCompositor::through_veil(const glm::vec4& light, glm::ivec2 pixel,
                                      const glm::vec4& picture) const {
    const std::size_t index = seen_.index_of(pixel);
    const glm::vec4 veil = in_fog(seen_.veil_light[index], pixel, seen_.veil.nearness[index]);
    const float passed = std::max(1 - seen_.veil_light[index].a, 0.0F);
    return picture + light * passed - glm::clamp(picture - veil, 0.0F, passed);
}

void InkCompositor::composite(const InkTile& tile, glm::ivec2 corner, int margin, Image& image) const {
    const glm::ivec2 end =
        glm::min(glm::ivec2(image.size.width, image.size.height) - corner, InkTile::side - margin);
    std::vector<InkedPixel> inked;
    inked.reserve(tile.alpha.size());
    for (int y = margin; y < end.y; ++y) {
        for (int x = margin; x < end.x; ++x) {
            const int index = y * InkTile::side + x;
            if (tile.alpha[index] > 0)
                inked.push_back({corner + glm::ivec2(x, y), index, tile.nearness[index]});
        }
    }
    const std::vector<glm::vec4> glows = glows_before(inked);
    for (std::size_t i = 0; i < inked.size(); ++i) {
        const auto [pixel, index, nearness] = inked[i];
        Vec3f color(tile.color[0][index], tile.color[1][index], tile.color[2][index]);
        if (tile.relief[index] > 0) color *= 1 - tile.relief[index] * eye_dome_shade(tile, index);
        glm::vec4 light = in_fog({color, 1}, pixel, nearness);
        if (!glows.empty()) light = glows[i] + light * (1 - glows[i].a);
        std::uint8_t* bytes = image.pixel(pixel.x, pixel.y);
        const glm::vec4 picture = decode_pixel(bytes);
        if (tile.veiled[index] > 0)
            light = glm::mix(light, through_veil(light, pixel, picture), tile.veiled[index]);
        glm::vec4 mixed = glm::mix(picture, light, tile.alpha[index]);
        if (!sky_.is_transparent()) mixed.a = 1;
        encode_pixel(bytes, mixed);
    }
}

}  // namespace oscar::renderers
