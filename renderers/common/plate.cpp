#include "renderers/common/plate.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <numbers>

#include "renderers/common/srgb_pixels.hpp"

namespace oscar::renderers {
namespace {

/// A picture in linear light. Beyond its edges it has the colours of those.
struct LightGrid {
    explicit LightGrid(glm::ivec2 sides) : size(sides), cells(static_cast<std::size_t>(size.x) * size.y) {}

    glm::vec4* row(int y) { return &cells[static_cast<std::size_t>(std::clamp(y, 0, size.y - 1)) * size.x]; }
    glm::vec4 at(int x, int y) { return row(y)[std::clamp(x, 0, size.x - 1)]; }
    glm::vec4 interpolated(const Vec2f& position) {
        const glm::ivec2 first = glm::floor(position);
        const Vec2f fraction = position - Vec2f(first);
        const auto along = [&](int y) { return glm::mix(at(first.x, y), at(first.x + 1, y), fraction.x); };
        return glm::mix(along(first.y), along(first.y + 1), fraction.y);
    }

    glm::ivec2 size;
    std::vector<glm::vec4> cells;
};

/// The mean light of each square of `side` pixels.
LightGrid light_of(const Image& image, int side) {
    LightGrid light((glm::ivec2(image.size.width, image.size.height) + side - 1) / side);
    tbb::parallel_for(0, light.size.y, [&](int y) {
        glm::vec4* sums = light.row(y);
        for (int from = y * side; from < std::min((y + 1) * side, image.size.height); ++from) {
            for (int x = 0; x < image.size.width; ++x) sums[x / side] += decode_pixel(image.pixel(x, from));
        }
        for (int x = 0; x < light.size.x; ++x) sums[x] /= sums[x].a;
    });
    return light;
}

/// The area of a disc that lies between its middle and the height `y`.
double area_up_to(double y, double radius) {
    const double sine = std::clamp(y / radius, -1.0, 1.0);
    return radius * radius * (std::asin(sine) + sine * std::sqrt(1 - sine * sine));
}

/// Each row of the disc is a difference of two running sums, so the time grows only with its diameter.
void convolve_with_disc(LightGrid& light, double radius) {
    const int reach = static_cast<int>(std::ceil(radius)) + 1;
    LightGrid sums(light.size + glm::ivec2(2 * reach + 2, 0));
    tbb::parallel_for(0, light.size.y, [&](int y) {
        glm::vec4* row = sums.row(y);
        for (int x = 1; x < sums.size.x; ++x) row[x] = row[x - 1] + light.at(x - 1 - reach, y);
    });
    const auto per_area = static_cast<float>(1 / (std::numbers::pi * radius * radius));
    tbb::parallel_for(0, light.size.y, [&](int y) {
        glm::vec4* row = light.row(y);
        std::fill_n(row, light.size.x, glm::vec4(0));
        for (int down = -reach; down <= reach; ++down) {
            const double half = (area_up_to(down + 0.5, radius) - area_up_to(down - 0.5, radius)) / 2;
            if (half <= 0) continue;
            // The chord covers `whole` pixels on either side of the middle one, and a part of the next.
            const auto whole = static_cast<int>(std::floor(half - 0.5));
            const auto part = static_cast<float>(half - 0.5 - whole);
            const glm::vec4* left = sums.row(y + down) + reach - whole;
            const glm::vec4* right = sums.row(y + down) + reach + whole + 1;
            for (int x = 0; x < light.size.x; ++x)
                row[x] +=
                    ((right[x] - left[x]) * (1 - part) + (right[x + 1] - left[x - 1]) * part) * per_area;
        }
    });
}

}  // namespace

Image plate_of(const Texture& picture, Size size) {
    const Vec2f own(picture.picture().size.width, picture.picture().size.height);
    const Vec2f room(size.width, size.height);
    const Vec2f drawn = own * std::max(room.x / own.x, room.y / own.y);
    // Keep filtering from wrapping round the picture's edges.
    const Vec2f margin = glm::min(glm::max(0.5F / own, 1.0F / drawn), 0.5F);
    const float footprint = 1 / std::sqrt(drawn.x * drawn.y);
    Image plate(size);
    tbb::parallel_for(0, size.height, [&](int y) {
        for (int x = 0; x < size.width; ++x) {
            const Vec2f at =
                glm::clamp(0.5F + (Vec2f(x, y) + 0.5F - room / 2.0F) / drawn, margin, 1.0F - margin);
            encode_pixel(plate.pixel(x, y), {picture.color_at({at.x, 1 - at.y}, footprint), 1});
        }
    });
    return plate;
}

double confusion_diameter(const Shot& shot, double depth) {
    const Camera& camera = shot.camera;
    if (shot.settings.quality == Quality::draft) return 0;
    const double focus = camera.focus.value_or(camera.distance());
    // In the plane of focus, as a fraction of the aperture. With no perspective it would have no limit.
    const double spread =
        std::isinf(depth) ? 1
                          : std::abs(depth - focus) / (camera.is_orthographic ? camera.distance() : depth);
    return spread * camera.aperture * camera.distance() / focus / camera.half_height() *
           shot.settings.size.height / 2;
}

double backdrop_confusion_diameter(const Shot& shot) {
    return confusion_diameter(shot, shot.background_distance.value_or(infinity));
}

Image defocused(Image image, double diameter) {
    // A wide disc loses nothing that can be seen on a coarser grid, where it is this many cells across.
    constexpr double min_cells = 12;
    if (!(diameter > 1)) return image;
    diameter = std::min(diameter, 4.0 * std::max(image.size.width, image.size.height));
    const int side = std::max(static_cast<int>(diameter / min_cells), 1);
    LightGrid light = light_of(image, side);
    convolve_with_disc(light, diameter / 2 / side);
    tbb::parallel_for(0, image.size.height, [&](int y) {
        for (int x = 0; x < image.size.width; ++x) {
            const glm::vec4 found =
                side == 1 ? light.row(y)[x]
                          : light.interpolated((Vec2f(x, y) + 0.5F) / static_cast<float>(side) - 0.5F);
            encode_pixel(image.pixel(x, y), {Vec3f(found), 1});
        }
    });
    return image;
}

}  // namespace oscar::renderers
