#include "base/late_library.hpp"
#include "recorder/painting/pen.hpp"

namespace oscar::recorder {

std::vector<std::vector<Vec2>> outline_letters(const TextOutlineRequest& order, Notices& notices) {
    constexpr double size = 200;
    constexpr double flatness = 0.05;
    Typesetter typesetter(notices);
    const auto typeset = [&](const std::string& text) {
        return typesetter.typeset({text},
                                  {.size = size,
                                   .weight = order.is_bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_MEDIUM,
                                   .alignment = order.alignment,
                                   .max_width = 1e5},
                                  order.font);
    };
    const auto contours_of = [](const TextOutline& text_outline) {
        const Owned<cairo_surface_t, cairo_surface_destroy> surface(
            cairo_recording_surface_create(CAIRO_CONTENT_ALPHA, nullptr));
        const Owned<cairo_t, cairo_destroy> canvas(cairo_create(surface.get()));
        cairo_set_tolerance(canvas.get(), flatness);
        cairo_append_path(canvas.get(), text_outline.outline.get());
        const Owned<cairo_path_t, cairo_path_destroy> path(cairo_copy_path_flat(canvas.get()));
        std::vector<std::vector<Vec2>> contours;
        for (int at = 0; at < path->num_data; at += path->data[at].header.length) {
            const cairo_path_data_type_t type = path->data[at].header.type;
            if (type == CAIRO_PATH_MOVE_TO) contours.emplace_back();
            if (type != CAIRO_PATH_CLOSE_PATH)
                contours.back().emplace_back(path->data[at + 1].point.x, path->data[at + 1].point.y);
        }
        std::erase_if(contours, [](const std::vector<Vec2>& contour) { return contour.size() < 3; });
        return contours;
    };

    Range capital;
    for (const std::vector<Vec2>& contour : contours_of(typeset("H"))) {
        for (const Vec2& point : contour) capital.add(point.y);
    }
    const TextOutline text_outline = typeset(order.text);
    std::vector<std::vector<Vec2>> contours = contours_of(text_outline);
    for (std::vector<Vec2>& contour : contours) {
        for (Vec2& point : contour)
            point = Vec2(point.x - text_outline.size.x * order.alignment, capital.high - point.y) / size;
    }
    return contours;
}
OSCAR_LATE_EXPORT(outline_letters);

}  // namespace oscar::recorder
