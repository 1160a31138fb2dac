#pragma once

// Drawing primitives for overlays, on Cairo, and text layout, on Pango.

#include <cairo.h>
#include <pango/pango.h>

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "base/hash.hpp"
#include "recorder/overlay_painter.hpp"

namespace oscar::recorder {

template <class T, auto Free>
using Owned = std::unique_ptr<T, decltype([](T* object) { Free(object); })>;

/// Overlays are laid out in page units. An overlay `height` of 1 is this many, whatever the picture's size.
inline constexpr double page_height = 720;

struct TextStyle {
    double size = 0;
    int weight = PANGO_WEIGHT_MEDIUM;
    double alignment = 0;  ///< 0 aligns the lines left, 0.5 centres them, and 1 aligns them right.
    double max_width = 1e5;
};

/// Typeset text as a path, with its top left corner at the origin.
struct TextOutline {
    std::shared_ptr<const cairo_path_t> outline;
    Vec2 size{0};
};

/// Typesets text, and caches the last few hundred results.
class Typesetter {
public:
    explicit Typesetter(Notices& notices);
    TextOutline typeset(const overlay::Words& words, const TextStyle& style, const std::string& family);

private:
    TextOutline typeset_uncached(const overlay::Words& words, const TextStyle& style,
                                 const std::string& family);

    Notices& notices_;
    std::shared_ptr<PangoContext> context_;
    std::map<Digest, TextOutline> cache_;
};

/// The drawing state and primitives for one overlay.
class Pen {
public:
    TextOutline typeset(const overlay::Words& words, const TextStyle& style) const {
        return typesetter.typeset(words, style, font);
    }
    TextOutline typeset(const std::string& text, double size_factor = 1) const {
        return typeset(overlay::Words{text}, TextStyle{size * size_factor});
    }
    /// `anchor` is the point of the text that lands on `position`: (0, 0) is top left, and (1, 1) bottom
    /// right.
    void draw_text(const TextOutline& text_outline, const Vec2& position, const Vec2& anchor,
                   const Color& color) const;
    void draw_text(const TextOutline& text_outline, const Vec2& position,
                   const Vec2& anchor = Vec2(0)) const {
        draw_text(text_outline, position, anchor, ink);
    }
    /// Strokes a polyline, leaving a gap at each point that is not finite.
    void line(std::span<const Vec2> points, double width, const Color& color) const;
    void line(const Vec2& from, const Vec2& to, double width, const Color& color) const {
        line(std::array{from, to}, width, color);
    }
    void polygon(std::span<const Vec2> points, const Color& color) const;
    void box(const Vec2& corner, const Vec2& extent, const Color& color, double rounding = 0,
             double opacity = 1) const;
    void disc(const Vec2& centre, double radius, const Color& color) const {
        box(centre - radius, Vec2(2 * radius), color, radius);
    }
    void picture(const Image& image, const Vec2& extent) const;
    /// Calls `draw` for a box at the origin, and caches the pixels under `key`.
    void draw_cached(const Digest& key, const Vec2& extent,
                     const std::function<void(const Pen&)>& draw) const;
    /// Blends from the paper colour, at 0, to the ink colour, at 1.
    Color tint(double fraction) const { return {glm::mix(paper.rgb, ink.rgb, fraction)}; }

    cairo_t* canvas;
    Typesetter& typesetter;
    std::map<Digest, std::shared_ptr<cairo_surface_t>>& pixel_cache;
    const PaintJob& job;
    Vec2 page;    ///< The picture's size in page units.
    double zoom;  ///< Pixels per page unit.
    double size;  ///< The overlay's font size.
    std::string font;
    Color ink;
    Color paper;
    bool has_halo = false;                  ///< Outlines text in the paper colour, for legibility.
    std::optional<Color> color_multiplier;  ///< Applied to picture overlays.

private:
    void set_source_color(const Color& color, double opacity = 1) const;
};

}  // namespace oscar::recorder
