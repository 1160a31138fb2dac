#include <algorithm>
#include <cmath>

#include "base/round_numbers.hpp"
#include "recorder/painting/widgets.hpp"

namespace oscar::recorder {
namespace {

Image multiplied(Image image, const Color& color_multiplier) {
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
        if (const auto channel = static_cast<int>(i % Image::channels); channel < 3)
            image.pixels[i] =
                static_cast<std::uint8_t>(std::lround(image.pixels[i] * color_multiplier.rgb[channel]));
    }
    return image;
}

}  // namespace

Widget widget_of(const overlay::ScaleBar& bar, const Pen& pen, const Vec2& /*anchor*/) {
    if (!pen.job.camera) return {};
    const double page_units_per_unit = pen.page.y / (2 * pen.job.camera->half_height() * bar.factor);
    const double length = bar.length > 0 && bar.length * page_units_per_unit < pen.page.x - 2 * page_margin
                              ? bar.length
                              : floor_to_nice_number(0.3 * page_height / page_units_per_unit);
    const TextOutline text =
        pen.typeset(typeset_number(length, 6) + (bar.unit.empty() ? "" : " " + bar.unit));
    const double width = length * page_units_per_unit;
    const Vec2 size(std::max(width, text.size.x), text.size.y + 0.45 * pen.size);
    return {size, [=](const Pen& painter) {
                const Vec2 extent(width, 0.22 * painter.size);
                const Vec2 corner((size.x - width) / 2, size.y - extent.y);
                painter.draw_text(text, {size.x / 2, 0}, {0.5, 0});
                painter.box(corner - 1.5, extent + 3.0, painter.paper, 0, 0.8);
                painter.box(corner, extent, painter.ink);
            }};
}

Widget widget_of(const overlay::Axes& axes, const Pen& pen, const Vec2& /*anchor*/) {
    if (!pen.job.camera) return {};
    const Mat3 to_camera = glm::transpose(pen.job.camera->axes());
    return {Vec2(6 * pen.size), [&axes, to_camera](const Pen& painter) {
                constexpr std::array colors{0xD9480F, 0x2F9E44, 0x1C7ED6};
                const Vec2 middle(3 * painter.size);
                std::array order{0, 1, 2};
                std::ranges::sort(order, {}, [&](int axis) { return to_camera[axis].z; });
                for (const int axis : order) {
                    const Color color = Color::from_hex(colors.at(axis));
                    const Vec2 direction = Vec2(to_camera[axis].x, -to_camera[axis].y) * (2 * painter.size);
                    // An axis that points at the viewer is drawn as a dot, with its name beside it.
                    const bool is_dot = glm::length(direction) < 0.5 * painter.size;
                    const Vec2 along = (is_dot ? Vec2(-0.8, 0.8) : glm::normalize(direction)) * painter.size;
                    const Vec2 across = Vec2(along.y, -along.x) * 0.22;
                    const Vec2 neck = middle + direction - along * 0.5;
                    if (is_dot) {
                        painter.disc(middle + direction, 0.22 * painter.size, color);
                    } else {
                        painter.polygon(std::array{middle + direction, neck + across, neck - across}, color);
                    }
                    painter.line(middle, is_dot ? middle + direction : neck, 0.13 * painter.size, color);
                    painter.draw_text(painter.typeset(axes.names.at(axis)), middle + direction + along * 0.6,
                                      Vec2(0.5, 0.55));
                }
            }};
}

Widget widget_of(const overlay::Picture& picture, const Pen& pen, const Vec2& /*anchor*/) {
    const Vec2 size(pen.size * picture.aspect, pen.size);
    return {size, [&picture, size](const Pen& painter) {
                const glm::ivec2 pixels =
                    glm::clamp(glm::round(size * painter.zoom), 1.0, 1.0 * Size::max_side);
                const Image& image = painter.job.picture(picture.path, {pixels.x, pixels.y});
                if (painter.color_multiplier) {
                    painter.picture(multiplied(image, *painter.color_multiplier), size);
                } else {
                    painter.picture(image, size);
                }
            }};
}

}  // namespace oscar::recorder
