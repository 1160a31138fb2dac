#include "stage/pictures/panorama.hpp"

#include <algorithm>
#include <numbers>
#include <tuple>

#include "stage/color/color.hpp"

namespace oscar::inline stage {

namespace {

constexpr float pi = std::numbers::pi_v<float>;

/// A direction's coordinates in the picture, from 0 to 1, measured from the top left.
Vec2f uv_of(const Vec3f& direction) {
    if (!std::isfinite(direction.x + direction.y + direction.z)) return Vec2f(0);
    return {0.5F + std::atan2(direction.x, -direction.z) / (2 * pi),
            std::acos(std::clamp(direction.y, -1.0F, 1.0F)) / pi};
}

Vec3f direction_at(const Vec2f& uv) {
    const float longitude = (uv.x - 0.5F) * 2 * pi;
    const float radius = std::sin(uv.y * pi);
    return {radius * std::sin(longitude), std::cos(uv.y * pi), -radius * std::cos(longitude)};
}

/// Calls `visit` with each pixel's index, its direction and its solid angle.
void for_each_pixel(Size size, const auto& visit) {
    const Vec2f sides(size.width, size.height);
    for (int y = 0; y < size.height; ++y) {
        const auto row = static_cast<float>(y);
        const float angle =
            2 * pi / sides.x * (std::cos(pi * row / sides.y) - std::cos(pi * (row + 1) / sides.y));
        for (int x = 0; x < size.width; ++x)
            visit(static_cast<std::size_t>(y) * size.width + x, direction_at((Vec2f(x, y) + 0.5F) / sides),
                  angle);
    }
}

Vec3f bilinear_pixel(const HdrImage& image, const Vec2f& uv) {
    const auto [width, height] = image.size;
    const Vec2f at = uv * Vec2f(width, height) + 0.5F;
    const glm::ivec2 after(at);
    const Vec2f rest = at - Vec2f(after);
    const auto row = [&, across = width, down = height](int y) {
        y = std::clamp(y, 0, down - 1);
        return glm::mix(image.at((after.x + across - 1) % across, y), image.at(after.x % across, y), rest.x);
    };
    return glm::mix(row(after.y - 1), row(after.y), rest.y);
}

HdrImage halved(const HdrImage& large) {
    HdrImage small{{(large.size.width + 1) / 2, (large.size.height + 1) / 2}};
    for (int y = 0; y < small.size.height; ++y) {
        for (int x = 0; x < small.size.width; ++x)
            small.pixels.push_back(
                bilinear_pixel(large, (Vec2f(x, y) + 0.5F) / Vec2f(small.size.width, small.size.height)));
    }
    return small;
}

}  // namespace

Panorama::Panorama(HdrImage picture) : original_(std::move(picture)) {
    constexpr int max_lighting_width = 2048;
    levels_ = {original_.size.width > max_lighting_width ? halved(original_) : original_};
    while (levels_[0].size.width > max_lighting_width) levels_[0] = halved(levels_[0]);
    extract_sun();
    while (levels_.back().size.width > 4) levels_.push_back(halved(levels_.back()));
    build_irradiance_map();
    build_cdf();
}

const HdrImage& Panorama::level_within_width(int width) const {
    return *std::ranges::find_if(levels_, [&](const HdrImage& level) { return level.size.width <= width; });
}

void Panorama::extract_sun() {
    constexpr float sun_cone_cosine = 0.966F;  // the cosine of 15 degrees
    HdrImage& sky = levels_[0];
    double total = 0;
    float brightest = 0;
    Vec3f peak(0);
    for_each_pixel(sky.size, [&](std::size_t i, const Vec3f& direction, float solid_angle) {
        total += luminance(sky.pixels[i]) * solid_angle;
        if (luminance(sky.pixels[i]) > brightest)
            std::tie(brightest, peak) = std::pair(luminance(sky.pixels[i]), direction);
    });
    const auto limit = static_cast<float>(6 * total / (4 * pi));
    HdrImage rest = sky;
    Vec3 sun_power(0);
    Vec3 middle(0);
    for_each_pixel(sky.size, [&](std::size_t i, const Vec3f& direction, float solid_angle) {
        if (luminance(sky.pixels[i]) <= limit || glm::dot(direction, peak) < sun_cone_cosine) return;
        rest.pixels[i] *= limit / luminance(sky.pixels[i]);
        const Vec3f excess = (sky.pixels[i] - rest.pixels[i]) * solid_angle;
        sun_power += excess;
        middle += Vec3(direction) * double{luminance(excess)};
    });
    if (!(luminance(sun_power) > 0.1 * total)) return;
    // The directions of a disc with a radius of r add up to 1 - r^2 / 4 of their number.
    const double radius = 2 * std::sqrt(std::max(1 - glm::length(middle) / luminance(sun_power), 0.0));
    sun = {glm::normalize(middle), Vec3f(sun_power) / pi, static_cast<float>(std::max(radius, 0.005))};
    sky = std::move(rest);
}

void Panorama::build_irradiance_map() {
    const HdrImage& sky = level_within_width(64);
    constexpr Size fine{64, 32};
    std::vector<std::tuple<Vec3f, Vec3f, float>> patches;
    for_each_pixel(fine, [&](std::size_t, const Vec3f& direction, float solid_angle) {
        patches.emplace_back(direction, bilinear_pixel(sky, uv_of(direction)), solid_angle);
    });
    irradiance_map_.size = {48, 24};
    for_each_pixel(irradiance_map_.size, [&](std::size_t, const Vec3f& normal, float) {
        glm::vec4 sum(0);
        for (const auto& [direction, patch_radiance, solid_angle] : patches)
            sum += glm::vec4(patch_radiance, 1) * (std::max(glm::dot(direction, normal), 0.0F) * solid_angle);
        irradiance_map_.pixels.push_back(Vec3f(sum) / sum.w);
    });
}

void Panorama::build_cdf() {
    const HdrImage& sky = level_within_width(256);
    grid_ = sky.size;
    // No cell may have a probability of zero, since a dark one takes some light from its neighbours.
    const float min_luminance = 0.05F * luminance(irradiance({0, 1, 0}) + irradiance({0, -1, 0})) + 1e-20F;
    double total = 0;
    for_each_pixel(grid_, [&](std::size_t i, const Vec3f&, float angle) {
        total += (luminance(sky.pixels[i]) + min_luminance) * angle;
        cdf_.push_back(static_cast<float>(total));
    });
    for (float& sum : cdf_) sum /= static_cast<float>(total);
}

Vec3f Panorama::background(const Vec3f& direction) const {
    return bilinear_pixel(original_, uv_of(direction));
}

Vec3f Panorama::radiance(const Vec3f& direction, float blur) const {
    const Vec2f uv = uv_of(direction);
    if (!(blur > 0)) return bilinear_pixel(levels_[0], uv);
    const float pixels = blur / (2 * pi) * static_cast<float>(levels_[0].size.width);
    const float level = std::min(std::log2(std::max(pixels, 1.0F)), static_cast<float>(levels_.size() - 1));
    const auto finer = static_cast<std::size_t>(level);
    const Vec3f blurred =
        glm::mix(bilinear_pixel(levels_[finer], uv),
                 bilinear_pixel(levels_[std::min(finer + 1, levels_.size() - 1)], uv), glm::fract(level));
    return glm::mix(blurred, bilinear_pixel(irradiance_map_, uv), glm::smoothstep(0.3F, 1.5F, blur));
}

Vec3f Panorama::irradiance(const Vec3f& normal) const {
    return bilinear_pixel(irradiance_map_, uv_of(normal));
}

Vec3f Panorama::sample_direction(const Vec2f& uniform) const {
    const auto cell =
        static_cast<int>(std::upper_bound(cdf_.begin(), cdf_.end() - 1, uniform.x) - cdf_.begin());
    const float before = cell > 0 ? cdf_[cell - 1] : 0;
    const float along = std::min((uniform.x - before) / (cdf_[cell] - before + 1e-30F), 0.999F);
    return direction_at(
        (Vec2f(glm::ivec2(cell % grid_.width, cell / grid_.width)) + Vec2f(along, uniform.y)) /
        Vec2f(grid_.width, grid_.height));
}

float Panorama::pdf(const Vec3f& direction) const {
    const glm::ivec2 sides(grid_.width, grid_.height);
    const glm::ivec2 at = glm::min(glm::ivec2(uv_of(direction) * Vec2f(sides)), sides - 1);
    const int cell = at.y * sides.x + at.x;
    const float radius = std::sqrt(std::max(1 - direction.y * direction.y, 1e-8F));
    return (cdf_[cell] - (cell > 0 ? cdf_[cell - 1] : 0)) * static_cast<float>(cdf_.size()) /
           (2 * pi * pi * radius);
}

}  // namespace oscar::inline stage
