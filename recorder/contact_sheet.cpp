#include "recorder/contact_sheet.hpp"

#include <fmt/core.h>

namespace oscar::recorder {

ContactSheet::ContactSheet(const Cut& cut) : cut_(cut) {
    constexpr double pixels = 480 * 270;
    const std::int64_t count =
        std::min<std::int64_t>(cut.frames(), static_cast<double>(cut.frames()) > 15 * cut.fps() ? 20 : 12);
    for (std::int64_t i = 0; i < count; ++i)
        frames_.push_back(std::floor((static_cast<double>(i) + 0.5) * static_cast<double>(cut.frames()) /
                                     static_cast<double>(count)));
    const double height = std::sqrt(pixels / std::clamp(cut.size().aspect(), 0.1, 10.0));
    cell_ = {static_cast<int>(std::lround(pixels / height)), static_cast<int>(std::lround(height))};
}

Composition ContactSheet::page(std::vector<Image> pictures) const {
    constexpr int gap = 12;
    constexpr int caption = 30;
    const auto columns = static_cast<int>(std::min<std::int64_t>(count(), 4));
    const glm::ivec2 pitch(cell_.width + gap, cell_.height + caption + gap / 2);
    const glm::ivec2 page_size = pitch * glm::ivec2(columns, (count() + columns - 1) / columns) + gap;
    const std::vector<Color> paper{Color::from_hex(0x2B303B)};
    Layer layer{.panes = {{.background = paper, .backdrop_colors = paper}}};
    for (int i = 0; i < count(); ++i) {
        const Vec2 corner = pitch * glm::ivec2(i % columns, i / columns) + gap;
        layer.panes.push_back(
            {.area = {corner / Vec2(page_size), Vec2(cell_.width, cell_.height) / Vec2(page_size)},
             .picture = std::make_shared<std::optional<Image>>(std::move(pictures.at(i)))});
        layer.overlays.push_back(
            {.content = overlay::Label{{fmt::format("{:.2f} s", frames_[i] / cut_.fps())}},
             .position = (corner + Vec2(0, cell_.height + 5)) / Vec2(page_size),
             .height = 17 / std::min<double>(page_size.y, 1.3 * page_size.x)});
    }
    return {.size = {page_size.x, page_size.y}, .layers = {std::move(layer)}};
}

}  // namespace oscar::recorder
