#include "base/late_library.hpp"
#include "recorder/painting/pen.hpp"

namespace oscar {

std::vector<std::vector<Vec2>> outline_letters(const LetterOrder& order, Notices& notices) {
    constexpr double size = 200;
    constexpr double flatness = 0.05;
    Typesetter typesetter(notices);
    const auto typeset = [&](const std::string& text) {
        return typesetter.set({text},
                              {.size = size,
                               .weight = order.is_bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_MEDIUM,
                               .alignment = order.alignment,
                               .widest = 1e5},
                              order.font);
    };
    const auto loops_of = [](const Lettering& lettering) {
        const Owned<cairo_surface_t, cairo_surface_destroy> nothing(
            cairo_recording_surface_create(CAIRO_CONTENT_ALPHA, nullptr));
        const Owned<cairo_t, cairo_destroy> canvas(cairo_create(nothing.get()));
        cairo_set_tolerance(canvas.get(), flatness);
        cairo_append_path(canvas.get(), lettering.outline.get());
        const Owned<cairo_path_t, cairo_path_destroy> path(cairo_copy_path_flat(canvas.get()));
        std::vector<std::vector<Vec2>> loops;
        for (int at = 0; at < path->num_data; at += path->data[at].header.length) {
            const cairo_path_data_type_t type = path->data[at].header.type;
            if (type == CAIRO_PATH_MOVE_TO) loops.emplace_back();
            if (type != CAIRO_PATH_CLOSE_PATH)
                loops.back().emplace_back(path->data[at + 1].point.x, path->data[at + 1].point.y);
        }
        std::erase_if(loops, [](const std::vector<Vec2>& loop) { return loop.size() < 3; });
        return loops;
    };

    Range capital;
    for (const std::vector<Vec2>& loop : loops_of(typeset("H"))) {
        for (const Vec2& point : loop) capital.add(point.y);
    }
    const Lettering lettering = typeset(order.text);
    std::vector<std::vector<Vec2>> loops = loops_of(lettering);
    for (std::vector<Vec2>& loop : loops) {
        for (Vec2& point : loop)
            point = Vec2(point.x - lettering.size.x * order.alignment, capital.high - point.y) / size;
    }
    return loops;
}
OSCAR_LATE_EXPORT(outline_letters);

}  // namespace oscar
