#pragma once

#include <cairo.h>
#include <pango/pango.h>

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "base/hash.hpp"
#include "recorder/overlay_painter.hpp"

namespace oscar {

template <class T, auto Free>
using Owned = std::unique_ptr<T, decltype([](T* object) { Free(object); })>;

/// Overlays are laid out in units of which this many are a `height` of 1, whatever the picture's size.
inline constexpr double page_height = 720;

struct TextStyle {
    double size = 0;
    int weight = PANGO_WEIGHT_MEDIUM;
    double alignment = 0;  ///< Of its lines: 0 is left, and 1 right.
    double widest = 1e5;
};

/// Words as an outline, with its top left corner at the origin.
struct Lettering {
    std::shared_ptr<const cairo_path_t> outline;
    Vec2 size{0};
};

/// Sets words in type, and remembers the last few hundred.
class Typesetter {
public:
    explicit Typesetter(Notices& notices);
    Lettering set(const overlay::Words& words, const TextStyle& style, const std::string& family);

private:
    Lettering set_anew(const overlay::Words& words, const TextStyle& style, const std::string& family);

    Notices& notices_;
    std::shared_ptr<PangoContext> context_;
    std::map<Digest, Lettering> known_;
};

/// Draws one overlay.
class Pen {
public:
    Lettering set(const overlay::Words& words, const TextStyle& style) const {
        return typesetter.set(words, style, font);
    }
    Lettering set(const std::string& text, double share_of_size = 1) const {
        return set(overlay::Words{text}, TextStyle{size * share_of_size});
    }
    /// `anchor` says which point of it is put at the place: (0, 0) its top left, and (1, 1) its bottom right.
    void write(const Lettering& lettering, const Vec2& place, const Vec2& anchor, const Color& color) const;
    void write(const Lettering& lettering, const Vec2& place, const Vec2& anchor = Vec2(0)) const {
        write(lettering, place, anchor, ink);
    }
    /// It breaks at points that are not finite.
    void line(std::span<const Vec2> points, double width, const Color& color) const;
    void line(const Vec2& from, const Vec2& to, double width, const Color& color) const {
        line(std::array{from, to}, width, color);
    }
    void polygon(std::span<const Vec2> points, const Color& color) const;
    void box(const Vec2& corner, const Vec2& sides, const Color& color, double rounding = 0,
             double opacity = 1) const;
    void disc(const Vec2& centre, double radius, const Color& color) const {
        box(centre - radius, Vec2(2 * radius), color, radius);
    }
    void picture(const Image& image, const Vec2& sides) const;
    /// Draws what lies within a box, and keeps the pixels for whenever the key comes again.
    void remembered(const Digest& key, const Vec2& sides, const std::function<void(const Pen&)>& draw) const;
    /// Between the paper and the ink.
    Color tint(double share) const { return {glm::mix(paper.rgb, ink.rgb, share)}; }

    cairo_t* canvas;
    Typesetter& typesetter;
    std::map<Digest, std::shared_ptr<cairo_surface_t>>& memory;
    const PaintJob& job;
    Vec2 page;    ///< The picture's sides.
    double zoom;  ///< Pixels for each unit.
    double size;  ///< Of the overlay's type.
    std::string font;
    Color ink;
    Color paper;
    bool has_halo = false;     ///< Lets words be read over anything.
    std::optional<Color> dye;  ///< It multiplies pictures.

private:
    void use(const Color& color, double opacity = 1) const;
};

}  // namespace oscar
