#include <algorithm>

#include "base/late_library.hpp"
#include "recorder/painting/widgets.hpp"

namespace oscar::recorder {
namespace {

struct PlacedOverlay {
    const Overlay* source;
    Pen pen;
    Widget widget;
    Vec2 padding;
    Vec2 corner{0};
    std::optional<Vec2> target;

    Vec2 size() const { return widget.size + 2.0 * padding; }
};

/// Stacks the overlays that share a corner, in the order in which they were made.
void stack(std::vector<PlacedOverlay>& all, const Vec2& page) {
    constexpr double gap = 8;
    std::map<Anchor, double> heights;
    const auto is_stacked = [](const PlacedOverlay& one) { return !one.source->position && !one.target; };
    for (PlacedOverlay& one : all) {
        if (!is_stacked(one)) continue;
        double& height = heights[one.source->corner];
        const bool is_bare_label =
            !one.source->has_plate && std::holds_alternative<overlay::Label>(one.source->content);
        one.corner.y = height + (height > 0 && !is_bare_label ? 2 * gap : 0);
        height = one.corner.y + one.size().y;
    }
    for (PlacedOverlay& one : all) {
        const Vec2 anchor = anchor_of(one.source->corner);
        // The bars of legends line up.
        double width = one.size().x;
        for (const PlacedOverlay& other : all) {
            const auto is_legend = [](const PlacedOverlay& which) {
                return std::holds_alternative<overlay::Legend>(which.source->content);
            };
            if (is_legend(one) && is_legend(other) && is_stacked(other) &&
                other.source->corner == one.source->corner && anchor.x == 1)
                width = std::max(width, other.size().x);
        }
        if (is_stacked(one))
            one.corner +=
                page_margin + (page - 2 * page_margin - Vec2(width, heights[one.source->corner])) * anchor;
        if (const auto& position = one.source->position; position && !one.target)
            one.corner = *position * page - one.size() * anchor;
    }
}

/// Positions a callout beside its target. Returns false if the target is out of view.
bool place_callout(PlacedOverlay& one, const overlay::Label& label) {
    const Vec2& page = one.pen.page;
    const std::optional<Vec2> projected =
        one.pen.job.camera && label.target ? one.pen.job.camera->project(*label.target) : std::nullopt;
    if (!projected) return false;
    const Vec2 target = page / 2.0 + Vec2(projected->x, -projected->y) * (page.y / 2);
    const Vec2 anchor =
        0.5 - 0.5 * Vec2(glm::sign(label.offset.x), label.offset.x == 0 ? -glm::sign(label.offset.y) : 0);
    const Vec2 wanted = target + Vec2(label.offset.x, -label.offset.y) * page_height - one.size() * anchor;
    one.corner = glm::max(glm::min(wanted, page - one.size() - page_margin / 2), page_margin / 2);
    one.target = target;
    return glm::clamp(target, Vec2(0), page) == target;
}

void draw(const PlacedOverlay& one) {
    const Pen& pen = one.pen;
    const bool is_translucent = one.source->opacity < 1;
    cairo_save(pen.canvas);
    if (is_translucent) cairo_push_group(pen.canvas);
    if (one.target) {
        // The leader line ends at the middle of the nearer side or, from straight above or below, at the
        // edge.
        Vec2 end = glm::clamp(*one.target, one.corner, one.corner + one.size());
        if (end.x != one.target->x) end.y = one.corner.y + one.size().y / 2;
        for (const auto& [width, color] : {std::pair(3.6, pen.paper), {1.6, pen.ink}}) {
            pen.line(*one.target, end, width, color);
            pen.disc(*one.target, 2.4 + width / 2, color);
        }
    }
    if (one.source->has_plate) {
        const double rounding = std::min(7.0, std::min(one.size().x, one.size().y) / 2);
        pen.box(one.corner - 1.0, one.size() + 2.0, pen.ink, rounding + 1, 0.1);
        pen.box(one.corner, one.size(), pen.paper, rounding, 0.92);
    }
    cairo_translate(pen.canvas, one.corner.x + one.padding.x, one.corner.y + one.padding.y);
    one.widget.draw(pen);
    if (is_translucent) {
        cairo_pop_group_to_source(pen.canvas);
        cairo_paint_with_alpha(pen.canvas, one.source->opacity);
    }
    cairo_restore(pen.canvas);
}

class CairoPainter final : public OverlayPainter {
public:
    explicit CairoPainter(Notices& notices) : typesetter_(notices) {}

    void paint(const std::vector<Overlay>& overlays, Image& image, const PaintJob& job) override {
        const Owned<cairo_surface_t, cairo_surface_destroy> surface(
            cairo_image_surface_create_for_data(image.pixels.data(), CAIRO_FORMAT_ARGB32, image.size.width,
                                                image.size.height, static_cast<int>(image.row_bytes())));
        const Owned<cairo_t, cairo_destroy> canvas(cairo_create(surface.get()));
        const double zoom =
            job.unit_height.value_or(std::min<double>(image.size.height, 1.3 * image.size.width)) /
            page_height;
        cairo_scale(canvas.get(), zoom, zoom);
        cairo_set_line_cap(canvas.get(), CAIRO_LINE_CAP_ROUND);
        cairo_set_line_join(canvas.get(), CAIRO_LINE_JOIN_ROUND);
        const Pen blank{
            canvas.get(), typesetter_, pixel_cache_, job, Vec2(image.size.width, image.size.height) / zoom,
            zoom};

        std::vector<PlacedOverlay> all;
        for (const Overlay& one : overlays) {
            const Pen pen = pen_for(one, blank);
            PlacedOverlay placed{
                &one, pen,
                std::visit(
                    [&](const auto& content) { return widget_of(content, pen, anchor_of(one.corner)); },
                    one.content),
                one.has_plate ? plate_padding(pen) : Vec2(0)};
            const auto* label = std::get_if<overlay::Label>(&one.content);
            if (placed.widget.size.y > 0 &&
                (label == nullptr || !label->target || place_callout(placed, *label)))
                all.push_back(std::move(placed));
        }
        stack(all, blank.page);
        std::ranges::for_each(all, draw);
        cairo_surface_flush(surface.get());
    }

private:
    static Pen pen_for(const Overlay& one, Pen pen) {
        const std::vector<Color>& paper = pen.job.paper;
        const auto* label = std::get_if<overlay::Label>(&one.content);
        const double at_corner = std::lerp(0.08, 0.92, anchor_of(one.corner).y);
        // A callout has no fixed position, and keeps its colours as it moves.
        const double down =
            label != nullptr && label->target ? 0.08 : (one.position ? one.position->y : at_corner);
        pen.paper = one.plate_color.value_or(paper.empty() ? Color{Vec3(1)} : gradient_at(paper, down));
        const auto is_light = [](const Color& color) { return luminance(color.linear()) > 0.2F; };
        if (one.has_plate && !one.plate_color)
            pen.paper.rgb = glm::mix(pen.paper.rgb, Vec3(1), is_light(pen.paper) ? 0.85 : 0.04);
        pen.ink = one.color.value_or(Color::from_hex(is_light(pen.paper) ? 0x262C36 : 0xF2F4F7));
        pen.size = one.height * page_height;
        pen.font = one.font;
        pen.color_multiplier = one.color;
        const bool is_title = std::holds_alternative<overlay::Card>(one.content) ||
                              std::holds_alternative<overlay::Roll>(one.content);
        pen.has_halo = !one.has_plate && !paper.empty() && !is_title;
        return pen;
    }

    Typesetter typesetter_;
    std::map<Digest, std::shared_ptr<cairo_surface_t>> pixel_cache_;
};

}  // namespace

std::unique_ptr<OverlayPainter> make_overlay_painter(Notices& notices) {
    return std::make_unique<CairoPainter>(notices);
}
OSCAR_LATE_EXPORT(make_overlay_painter);

}  // namespace oscar::recorder
