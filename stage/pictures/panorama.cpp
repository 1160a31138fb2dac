#include "stage/pictures/panorama.hpp"

#include <algorithm>
#include <numbers>
#include <tuple>

#include "stage/color/color.hpp"

namespace oscar {

namespace {

constexpr float pi = std::numbers::pi_v<float>;

/// A direction's coordinates in the picture, from 0 to 1, measured from the top left.
Vec2f place_of(const Vec3f& direction) {
    if (!std::isfinite(direction.x + direction.y + direction.z)) return Vec2f(0);
    return {0.5F + std::atan2(direction.x, -direction.z) / (2 * pi),
            std::acos(std::clamp(direction.y, -1.0F, 1.0F)) / pi};
}

Vec3f direction_at(const Vec2f& place) {
    const float longitude = (place.x - 0.5F) * 2 * pi;
    const float radius = std::sin(place.y * pi);
    return {radius * std::sin(longitude), std::cos(place.y * pi), -radius * std::cos(longitude)};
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

Vec3f between_pixels(const LightImage& image, const Vec2f& place) {
    const auto [width, height] = image.size;
    const Vec2f at = place * Vec2f(width, height) + 0.5F;
    const glm::ivec2 after(at);
    const Vec2f rest = at - Vec2f(after);
    const auto row = [&, across = width, down = height](int y) {
        y = std::clamp(y, 0, down - 1);
        return glm::mix(image.at((after.x + across - 1) % across, y), image.at(after.x % across, y), rest.x);
    };
    return glm::mix(row(after.y - 1), row(after.y), rest.y);
}

LightImage halved(const LightImage& large) {
    LightImage small{{(large.size.width + 1) / 2, (large.size.height + 1) / 2}};
    for (int y = 0; y < small.size.height; ++y) {
        for (int x = 0; x < small.size.width; ++x)
            small.pixels.push_back(
                between_pixels(large, (Vec2f(x, y) + 0.5F) / Vec2f(small.size.width, small.size.height)));
    }
    return small;
}

}  // namespace

Panorama::Panorama(LightImage picture) : whole_(std::move(picture)) {
    constexpr int widest_for_light = 2048;
    levels_ = {whole_.size.width > widest_for_light ? halved(whole_) : whole_};
    while (levels_[0].size.width > widest_for_light) levels_[0] = halved(levels_[0]);
    take_sun_out();
    while (levels_.back().size.width > 4) levels_.push_back(halved(levels_.back()));
    sum_light();
    sum_brightness();
}

const LightImage& Panorama::at_most(int width) const {
    return *std::ranges::find_if(levels_, [&](const LightImage& level) { return level.size.width <= width; });
}

void Panorama::take_sun_out() {
    constexpr float within = 0.966F;  // the cosine of 15 degrees
    LightImage& sky = levels_[0];
    double total = 0;
    float brightest = 0;
    Vec3f peak(0);
    for_each_pixel(sky.size, [&](std::size_t i, const Vec3f& direction, float angle) {
        total += brightness(sky.pixels[i]) * angle;
        if (brightness(sky.pixels[i]) > brightest)
            std::tie(brightest, peak) = std::pair(brightness(sky.pixels[i]), direction);
    });
    const auto limit = static_cast<float>(6 * total / (4 * pi));
    LightImage rest = sky;
    Vec3 light(0);
    Vec3 middle(0);
    for_each_pixel(sky.size, [&](std::size_t i, const Vec3f& direction, float angle) {
        if (brightness(sky.pixels[i]) <= limit || glm::dot(direction, peak) < within) return;
        rest.pixels[i] *= limit / brightness(sky.pixels[i]);
        const Vec3f excess = (sky.pixels[i] - rest.pixels[i]) * angle;
        light += excess;
        middle += Vec3(direction) * double{brightness(excess)};
    });
    if (!(brightness(light) > 0.1 * total)) return;
    // The directions of a disc with a radius of r add up to 1 - r^2 / 4 of their number.
    const double radius = 2 * std::sqrt(std::max(1 - glm::length(middle) / brightness(light), 0.0));
    sun = {glm::normalize(middle), Vec3f(light) / pi, static_cast<float>(std::max(radius, 0.005))};
    sky = std::move(rest);
}

void Panorama::sum_light() {
    const LightImage& sky = at_most(64);
    constexpr Size fine{64, 32};
    std::vector<std::tuple<Vec3f, Vec3f, float>> patches;
    for_each_pixel(fine, [&](std::size_t, const Vec3f& direction, float angle) {
        patches.emplace_back(direction, between_pixels(sky, place_of(direction)), angle);
    });
    on_surfaces_.size = {48, 24};
    for_each_pixel(on_surfaces_.size, [&](std::size_t, const Vec3f& normal, float) {
        glm::vec4 sum(0);
        for (const auto& [direction, light, angle] : patches)
            sum += glm::vec4(light, 1) * (std::max(glm::dot(direction, normal), 0.0F) * angle);
        on_surfaces_.pixels.push_back(Vec3f(sum) / sum.w);
    });
}

void Panorama::sum_brightness() {
    const LightImage& sky = at_most(256);
    grid_ = sky.size;
    // No cell may have a probability of zero, since a dark one takes some light from its neighbours.
    const float least = 0.05F * brightness(light_on({0, 1, 0}) + light_on({0, -1, 0})) + 1e-20F;
    double total = 0;
    for_each_pixel(grid_, [&](std::size_t i, const Vec3f&, float angle) {
        total += (brightness(sky.pixels[i]) + least) * angle;
        sums_.push_back(static_cast<float>(total));
    });
    for (float& sum : sums_) sum /= static_cast<float>(total);
}

Vec3f Panorama::seen(const Vec3f& direction) const {
    return between_pixels(whole_, place_of(direction));
}

Vec3f Panorama::light(const Vec3f& direction, float blur) const {
    const Vec2f place = place_of(direction);
    if (!(blur > 0)) return between_pixels(levels_[0], place);
    const float pixels = blur / (2 * pi) * static_cast<float>(levels_[0].size.width);
    const float level = std::min(std::log2(std::max(pixels, 1.0F)), static_cast<float>(levels_.size() - 1));
    const auto finer = static_cast<std::size_t>(level);
    const Vec3f blurred =
        glm::mix(between_pixels(levels_[finer], place),
                 between_pixels(levels_[std::min(finer + 1, levels_.size() - 1)], place), glm::fract(level));
    return glm::mix(blurred, between_pixels(on_surfaces_, place), glm::smoothstep(0.3F, 1.5F, blur));
}

Vec3f Panorama::light_on(const Vec3f& normal) const {
    return between_pixels(on_surfaces_, place_of(normal));
}

Vec3f Panorama::pick(const Vec2f& chance) const {
    const auto cell =
        static_cast<int>(std::upper_bound(sums_.begin(), sums_.end() - 1, chance.x) - sums_.begin());
    const float before = cell > 0 ? sums_[cell - 1] : 0;
    const float along = std::min((chance.x - before) / (sums_[cell] - before + 1e-30F), 0.999F);
    return direction_at((Vec2f(glm::ivec2(cell % grid_.width, cell / grid_.width)) + Vec2f(along, chance.y)) /
                        Vec2f(grid_.width, grid_.height));
}

float Panorama::density(const Vec3f& direction) const {
    const glm::ivec2 sides(grid_.width, grid_.height);
    const glm::ivec2 at = glm::min(glm::ivec2(place_of(direction) * Vec2f(sides)), sides - 1);
    const int cell = at.y * sides.x + at.x;
    const float radius = std::sqrt(std::max(1 - direction.y * direction.y, 1e-8F));
    return (sums_[cell] - (cell > 0 ? sums_[cell - 1] : 0)) * static_cast<float>(sums_.size()) /
           (2 * pi * pi * radius);
}

}  // namespace oscar
