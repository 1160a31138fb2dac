#include "recorder/caption_painter.hpp"

#include <pango/pangocairo.h>

#include <array>
#include <map>
#include "base/late_library.hpp"

namespace oscar {
namespace {

template <auto Free>
struct Freeing {
    void operator()(auto* object) const { Free(object); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, Freeing<Free>>;

constexpr double margin_share = 0.04;

/// Where a caption hangs: 0 is the left or the top, 1 the right or the bottom.
Vec2 anchor_of(Corner corner) {
    if (corner == Corner::center) return {0.5, 0.5};
    const auto index = static_cast<int>(corner);
    return {index % 3 / 2.0, index >= 3 ? 1 : 0};
}

struct Fonts {
    Fonts() {
        // Hinting would lay text out differently at each size.
        const Owned<cairo_font_options_t, cairo_font_options_destroy> options(cairo_font_options_create());
        cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
        cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
        cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
        pango_cairo_context_set_font_options(context.get(), options.get());
        pango_context_set_round_glyph_positions(context.get(), FALSE);
    }

    Owned<PangoLayout, g_object_unref> lay_out(const Caption& caption, double type_size, double width) const {
        Owned<PangoLayout, g_object_unref> layout(pango_layout_new(context.get()));
        const Owned<PangoFontDescription, pango_font_description_free> font(
            pango_font_description_from_string("Inter, Sans Medium"));
        pango_font_description_set_absolute_size(font.get(), type_size * PANGO_SCALE);
        pango_layout_set_font_description(layout.get(), font.get());
        // Digits of one width keep a running clock still.
        const Owned<PangoAttrList, pango_attr_list_unref> attributes(pango_attr_list_new());
        pango_attr_list_insert(attributes.get(), pango_attr_font_features_new("tnum"));
        pango_layout_set_attributes(layout.get(), attributes.get());
        pango_layout_set_width(layout.get(), pango_units_from_double(width));
        constexpr std::array alignments{PANGO_ALIGN_LEFT, PANGO_ALIGN_CENTER, PANGO_ALIGN_RIGHT};
        pango_layout_set_alignment(layout.get(),
                                   alignments.at(static_cast<std::size_t>(2 * anchor_of(caption.corner).x)));
        const Owned<char, g_free> text(g_utf8_make_valid(caption.text.c_str(), -1));
        pango_layout_set_text(layout.get(), text.get(), -1);
        return layout;
    }

    Owned<PangoFontMap, g_object_unref> map{pango_cairo_font_map_new()};
    Owned<PangoContext, g_object_unref> context{pango_font_map_create_context(map.get())};
};

class PangoPainter final : public CaptionPainter {
    void paint(const std::vector<Caption>& captions, Image& image) override;
    Fonts fonts_;
};

void PangoPainter::paint(const std::vector<Caption>& captions, Image& image) {
    const Owned<cairo_surface_t, cairo_surface_destroy> surface(
        cairo_image_surface_create_for_data(image.pixels.data(), CAIRO_FORMAT_ARGB32, image.size.width,
                                            image.size.height, static_cast<int>(image.row_bytes())));
    const Owned<cairo_t, cairo_destroy> canvas(cairo_create(surface.get()));
    const double height = image.size.height;
    const double margin = margin_share * height;

    // Captions that share a corner are stacked in the order in which they were made.
    std::vector<Owned<PangoLayout, g_object_unref>> layouts;
    std::vector<double> offsets;
    std::map<Corner, double> stack_heights;
    for (const Caption& caption : captions) {
        layouts.push_back(fonts_.lay_out(caption, caption.height * height, image.size.width - 2 * margin));
        int own_height = 0;
        pango_layout_get_size(layouts.back().get(), nullptr, &own_height);
        offsets.push_back(stack_heights[caption.corner]);
        stack_heights[caption.corner] += pango_units_to_double(own_height);
    }
    for (std::size_t i = 0; i < captions.size(); ++i) {
        const Caption& caption = captions[i];
        const double room = height - 2 * margin - stack_heights[caption.corner];
        cairo_move_to(canvas.get(), margin, margin + room * anchor_of(caption.corner).y + offsets[i]);
        // Cairo's bytes are blue first, and ours red first.
        cairo_set_source_rgb(canvas.get(), caption.color.rgb.b, caption.color.rgb.g, caption.color.rgb.r);
        pango_cairo_show_layout(canvas.get(), layouts[i].get());
    }
    cairo_surface_flush(surface.get());
}

}  // namespace

std::unique_ptr<CaptionPainter> make_caption_painter() {
    return std::make_unique<PangoPainter>();
}

OSCAR_LATE_EXPORT(make_caption_painter);

}  // namespace oscar
