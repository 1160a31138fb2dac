#include <algorithm>
#include <cmath>

#include "base/round_numbers.hpp"
#include "recorder/painting/widgets.hpp"

namespace oscar {
namespace {

Image dyed(Image image, const Color& dye) {
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
        if (const auto channel = static_cast<int>(i % Image::channels); channel < 3)
            image.pixels[i] = static_cast<std::uint8_t>(std::lround(image.pixels[i] * dye.rgb[channel]));
    }
    return image;
}

}  // namespace

Widget widget_of(const overlay::ScaleBar& bar, const Pen& pen, const Vec2& /*anchor*/) {
    if (!pen.job.camera) return {};
    const double units_for_each = pen.page.y / (2 * pen.job.camera->half_height() * bar.factor);
    const double length = bar.length > 0 && bar.length * units_for_each < pen.page.x - 2 * page_margin
                              ? bar.length
                              : rounded_down(0.3 * page_height / units_for_each);
    const Lettering text = pen.set(typeset_number(length, 6) + (bar.unit.empty() ? "" : " " + bar.unit));
    const double width = length * units_for_each;
    const Vec2 size(std::max(width, text.size.x), text.size.y + 0.45 * pen.size);
    return {size, [=](const Pen& with) {
                const Vec2 sides(width, 0.22 * with.size);
                const Vec2 corner((size.x - width) / 2, size.y - sides.y);
                with.write(text, {size.x / 2, 0}, {0.5, 0});
                with.box(corner - 1.5, sides + 3.0, with.paper, 0, 0.8);
                with.box(corner, sides, with.ink);
            }};
}

Widget widget_of(const overlay::Axes& axes, const Pen& pen, const Vec2& /*anchor*/) {
    if (!pen.job.camera) return {};
    const Mat3 seen = glm::transpose(pen.job.camera->axes());
    return {Vec2(6 * pen.size), [&axes, seen](const Pen& with) {
                constexpr std::array colors{0xD9480F, 0x2F9E44, 0x1C7ED6};
                const Vec2 middle(3 * with.size);
                std::array order{0, 1, 2};
                std::ranges::sort(order, {}, [&](int axis) { return seen[axis].z; });
                for (const int axis : order) {
                    const Color color = Color::from_hex(colors.at(axis));
                    const Vec2 way = Vec2(seen[axis].x, -seen[axis].y) * (2 * with.size);
                    // An axis that points at the viewer is drawn as a dot, with its name beside it.
                    const bool is_dot = glm::length(way) < 0.5 * with.size;
                    const Vec2 along = (is_dot ? Vec2(-0.8, 0.8) : glm::normalize(way)) * with.size;
                    const Vec2 across = Vec2(along.y, -along.x) * 0.22;
                    const Vec2 neck = middle + way - along * 0.5;
                    if (is_dot) {
                        with.disc(middle + way, 0.22 * with.size, color);
                    } else {
                        with.polygon(std::array{middle + way, neck + across, neck - across}, color);
                    }
                    with.line(middle, is_dot ? middle + way : neck, 0.13 * with.size, color);
                    with.write(with.set(axes.names.at(axis)), middle + way + along * 0.6, Vec2(0.5, 0.55));
                }
            }};
}

Widget widget_of(const overlay::Picture& picture, const Pen& pen, const Vec2& /*anchor*/) {
    const Vec2 size(pen.size * picture.aspect, pen.size);
    return {size, [&picture, size](const Pen& with) {
                const glm::ivec2 pixels =
                    glm::clamp(glm::round(size * with.zoom), 1.0, 1.0 * Size::longest_side);
                const Image& image = with.job.picture(picture.path, {pixels.x, pixels.y});
                if (with.dye) {
                    with.picture(dyed(image, *with.dye), size);
                } else {
                    with.picture(image, size);
                }
            }};
}

}  // namespace oscar
