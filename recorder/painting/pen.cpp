#include "recorder/painting/pen.hpp"

#include <numbers>

#include "base/archive.hpp"

namespace oscar {

void Pen::use(const Color& color, double opacity) const {
    // Cairo stores BGRA and Image stores RGBA, so red and blue are swapped.
    cairo_set_source_rgba(canvas, color.rgb.b, color.rgb.g, color.rgb.r, opacity);
}

void Pen::write(const Lettering& lettering, const Vec2& place, const Vec2& anchor, const Color& color) const {
    const Vec2 corner = place - lettering.size * anchor;
    cairo_save(canvas);
    cairo_translate(canvas, corner.x, corner.y);
    cairo_append_path(canvas, lettering.outline.get());
    if (has_halo) {
        use(paper, 0.8);
        cairo_set_line_width(canvas, 0.2 * size);
        cairo_stroke_preserve(canvas);
    }
    use(color);
    cairo_fill(canvas);
    cairo_restore(canvas);
}

void Pen::line(std::span<const Vec2> points, double width, const Color& color) const {
    constexpr double farthest = 2e4;  // beyond it, Cairo's numbers overflow
    for (const Vec2& point : points) {
        if (std::isfinite(point.x + point.y)) {
            cairo_line_to(canvas, std::clamp(point.x, -farthest, farthest),
                          std::clamp(point.y, -farthest, farthest));
        } else {
            cairo_new_sub_path(canvas);
        }
    }
    use(color);
    cairo_set_line_width(canvas, width);
    cairo_stroke(canvas);
}

void Pen::polygon(std::span<const Vec2> points, const Color& color) const {
    for (const Vec2& point : points) cairo_line_to(canvas, point.x, point.y);
    use(color);
    cairo_fill(canvas);
}

void Pen::box(const Vec2& corner, const Vec2& sides, const Color& color, double rounding,
              double opacity) const {
    if (!std::isfinite(corner.x + corner.y + sides.x + sides.y)) return;
    if (rounding == 0) cairo_rectangle(canvas, corner.x, corner.y, sides.x, sides.y);
    for (int i = 0; i < 4 && rounding > 0; ++i) {
        const Vec2 centre =
            corner + rounding + (sides - 2 * rounding) * Vec2(i == 0 || i == 3 ? 1 : 0, i < 2 ? 1 : 0);
        cairo_arc(canvas, centre.x, centre.y, rounding, i * std::numbers::pi / 2,
                  (i + 1) * std::numbers::pi / 2);
    }
    use(color, opacity);
    cairo_fill(canvas);
}

void Pen::picture(const Image& image, const Vec2& sides) const {
    const Owned<cairo_surface_t, cairo_surface_destroy> surface(cairo_image_surface_create_for_data(
        const_cast<std::uint8_t*>(image.pixels.data()), CAIRO_FORMAT_ARGB32, image.size.width,
        image.size.height, static_cast<int>(image.row_bytes())));
    Vec2 corner(0);
    cairo_user_to_device(canvas, &corner.x, &corner.y);
    corner = glm::round(corner + (sides * zoom - Vec2(image.size.width, image.size.height)) / 2.0);
    cairo_save(canvas);
    cairo_identity_matrix(canvas);
    cairo_set_source_surface(canvas, surface.get(), corner.x, corner.y);
    cairo_paint(canvas);
    cairo_restore(canvas);
}

void Pen::remembered(const Digest& key, const Vec2& sides,
                     const std::function<void(const Pen&)>& draw) const {
    constexpr std::size_t most_kept = 24;
    Vec2 origin(0);
    cairo_user_to_device(canvas, &origin.x, &origin.y);
    const Vec2 corner = glm::floor(origin - size * zoom);
    if (memory.size() > most_kept) memory.clear();
    std::shared_ptr<cairo_surface_t>& kept =
        memory[hash_of(key, sides, origin, zoom, size, font, ink, paper, has_halo)];
    if (!kept) {
        const glm::ivec2 pixels = glm::min((sides + 2 * size) * zoom + 2.0, 1.0 * Size::longest_side);
        kept = {cairo_image_surface_create(CAIRO_FORMAT_ARGB32, pixels.x, pixels.y), cairo_surface_destroy};
        const Owned<cairo_t, cairo_destroy> own(cairo_create(kept.get()));
        cairo_translate(own.get(), origin.x - corner.x, origin.y - corner.y);
        cairo_scale(own.get(), zoom, zoom);
        cairo_set_line_cap(own.get(), CAIRO_LINE_CAP_ROUND);
        cairo_set_line_join(own.get(), CAIRO_LINE_JOIN_ROUND);
        Pen other = *this;
        other.canvas = own.get();
        draw(other);
    }
    cairo_save(canvas);
    cairo_identity_matrix(canvas);
    cairo_set_source_surface(canvas, kept.get(), corner.x, corner.y);
    cairo_paint(canvas);
    cairo_restore(canvas);
}

}  // namespace oscar
