#include "recorder/painting/pen.hpp"

#include <numbers>

#include "base/archive.hpp"

namespace oscar::recorder {

void Pen::set_source_color(const Color& color, double opacity) const {
    // Cairo stores BGRA and Image stores RGBA, so red and blue are swapped.
    cairo_set_source_rgba(canvas, color.rgb.b, color.rgb.g, color.rgb.r, opacity);
}

void Pen::draw_text(const TextOutline& text_outline, const Vec2& position, const Vec2& anchor,
                    const Color& color) const {
    const Vec2 corner = position - text_outline.size * anchor;
    cairo_save(canvas);
    cairo_translate(canvas, corner.x, corner.y);
    cairo_append_path(canvas, text_outline.outline.get());
    if (has_halo) {
        set_source_color(paper, 0.8);
        cairo_set_line_width(canvas, 0.2 * size);
        cairo_stroke_preserve(canvas);
    }
    set_source_color(color);
    cairo_fill(canvas);
    cairo_restore(canvas);
}

void Pen::line(std::span<const Vec2> points, double width, const Color& color) const {
    constexpr double max_coordinate = 2e4;  // beyond it, Cairo's numbers overflow
    for (const Vec2& point : points) {
        if (std::isfinite(point.x + point.y)) {
            cairo_line_to(canvas, std::clamp(point.x, -max_coordinate, max_coordinate),
                          std::clamp(point.y, -max_coordinate, max_coordinate));
        } else {
            cairo_new_sub_path(canvas);
        }
    }
    set_source_color(color);
    cairo_set_line_width(canvas, width);
    cairo_stroke(canvas);
}

void Pen::polygon(std::span<const Vec2> points, const Color& color) const {
    for (const Vec2& point : points) cairo_line_to(canvas, point.x, point.y);
    set_source_color(color);
    cairo_fill(canvas);
}

void Pen::box(const Vec2& corner, const Vec2& extent, const Color& color, double rounding,
              double opacity) const {
    if (!std::isfinite(corner.x + corner.y + extent.x + extent.y)) return;
    if (rounding == 0) cairo_rectangle(canvas, corner.x, corner.y, extent.x, extent.y);
    for (int i = 0; i < 4 && rounding > 0; ++i) {
        const Vec2 centre =
            corner + rounding + (extent - 2 * rounding) * Vec2(i == 0 || i == 3 ? 1 : 0, i < 2 ? 1 : 0);
        cairo_arc(canvas, centre.x, centre.y, rounding, i * std::numbers::pi / 2,
                  (i + 1) * std::numbers::pi / 2);
    }
    set_source_color(color, opacity);
    cairo_fill(canvas);
}

void Pen::picture(const Image& image, const Vec2& extent) const {
    const Owned<cairo_surface_t, cairo_surface_destroy> surface(cairo_image_surface_create_for_data(
        const_cast<std::uint8_t*>(image.pixels.data()), CAIRO_FORMAT_ARGB32, image.size.width,
        image.size.height, static_cast<int>(image.row_bytes())));
    Vec2 corner(0);
    cairo_user_to_device(canvas, &corner.x, &corner.y);
    corner = glm::round(corner + (extent * zoom - Vec2(image.size.width, image.size.height)) / 2.0);
    cairo_save(canvas);
    cairo_identity_matrix(canvas);
    cairo_set_source_surface(canvas, surface.get(), corner.x, corner.y);
    cairo_paint(canvas);
    cairo_restore(canvas);
}

void Pen::draw_cached(const Digest& key, const Vec2& extent,
                      const std::function<void(const Pen&)>& draw) const {
    constexpr std::size_t max_cached = 24;
    Vec2 origin(0);
    cairo_user_to_device(canvas, &origin.x, &origin.y);
    const Vec2 corner = glm::floor(origin - size * zoom);
    if (pixel_cache.size() > max_cached) pixel_cache.clear();
    std::shared_ptr<cairo_surface_t>& cached =
        pixel_cache[hash_of(key, extent, origin, zoom, size, font, ink, paper, has_halo)];
    if (!cached) {
        const glm::ivec2 pixels = glm::min((extent + 2 * size) * zoom + 2.0, 1.0 * Size::max_side);
        cached = {cairo_image_surface_create(CAIRO_FORMAT_ARGB32, pixels.x, pixels.y), cairo_surface_destroy};
        const Owned<cairo_t, cairo_destroy> own(cairo_create(cached.get()));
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
    cairo_set_source_surface(canvas, cached.get(), corner.x, corner.y);
    cairo_paint(canvas);
    cairo_restore(canvas);
}

}  // namespace oscar::recorder
