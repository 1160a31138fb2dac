#include <pango/pangocairo.h>

#include <algorithm>

#include "base/archive.hpp"
#include "base/late_library.hpp"
#include "base/text.hpp"
#include "recorder/painting/pen.hpp"

namespace oscar::recorder {
namespace {

std::size_t length_of_number(std::string_view text) {
    const auto digits_from = [&](std::size_t at) {
        return std::min(text.find_first_not_of("0123456789", at), text.size());
    };
    const std::size_t whole = digits_from(text.starts_with('-') ? 1 : 0);
    return whole > 0 && whole + 1 < text.size() && text[whole] == '.' && is_digit(text[whole + 1])
               ? digits_from(whole + 1)
               : whole;
}

/// Strips `_x`, `^x`, `_{...}` and `^{...}` from the text, and adds subscript and superscript attributes. A
/// backslash escapes those signs. A number needs no braces.
std::string without_markup(std::string_view rest, PangoAttrList* attributes, double size) {
    std::string text;
    while (!rest.empty()) {
        const std::string_view letter = take_character(rest);
        if (letter == "\\" && rest.find_first_of("_^\\") == 0) {
            text += take_character(rest);
            continue;
        }
        if ((letter != "_" && letter != "^") || rest.empty()) {
            text += letter;
            continue;
        }
        const auto begin = static_cast<guint>(text.size());
        const bool has_braces = rest.starts_with('{') && rest.find('}') != std::string_view::npos;
        const std::size_t length = has_braces ? rest.find('}') + 1 : length_of_number(rest);
        std::string_view script = rest.substr(0, length);
        rest.remove_prefix(length);
        if (script.empty()) script = take_character(rest);
        for (const char byte : has_braces ? script.substr(1, length - 2) : script)
            text += byte == '-' ? std::string("−") : std::string(1, byte);
        for (PangoAttribute* attribute :
             {pango_attr_scale_new(0.68),
              pango_attr_rise_new(pango_units_from_double(size * (letter == "^" ? 0.38 : -0.16)))}) {
            attribute->start_index = begin;
            attribute->end_index = static_cast<guint>(text.size());
            pango_attr_list_insert(attributes, attribute);
        }
    }
    return text;
}

}  // namespace

Typesetter::Typesetter(Notices& notices) : notices_(notices) {
    const Owned<PangoFontMap, g_object_unref> fonts(pango_cairo_font_map_new());
    context_ = {pango_font_map_create_context(fonts.get()), g_object_unref};
    const Owned<cairo_font_options_t, cairo_font_options_destroy> options(cairo_font_options_create());
    cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context_.get(), options.get());
    pango_context_set_round_glyph_positions(context_.get(), FALSE);
}

TextOutline Typesetter::typeset(const overlay::Words& words, const TextStyle& style,
                                const std::string& family) {
    constexpr std::size_t max_cached = 500;
    if (cache_.size() > max_cached) cache_.clear();
    TextOutline& cached =
        cache_[hash_of(words, style.size, style.weight, style.alignment, style.max_width, family)];
    if (!cached.outline) cached = typeset_uncached(words, style, family);
    return cached;
}

TextOutline Typesetter::typeset_uncached(const overlay::Words& words, const TextStyle& style,
                                         const std::string& family) {
    constexpr std::size_t max_length = 10'000;
    const Owned<PangoLayout, g_object_unref> layout(pango_layout_new(context_.get()));
    const Owned<PangoFontDescription, pango_font_description_free> font(pango_font_description_new());
    pango_font_description_set_family(font.get(),
                                      (family + (family.empty() ? "" : ",") + "Inter,Sans").c_str());
    pango_font_description_set_weight(font.get(), static_cast<PangoWeight>(style.weight));
    pango_font_description_set_absolute_size(font.get(), style.size * PANGO_SCALE);
    pango_layout_set_font_description(layout.get(), font.get());
    // Digits of one width keep a running clock still, and "->" or "2x3" in data must stay as they are.
    const Owned<PangoAttrList, pango_attr_list_unref> attributes(pango_attr_list_new());
    pango_attr_list_insert(
        attributes.get(),
        pango_attr_font_features_new(style.weight > PANGO_WEIGHT_MEDIUM ? "calt=0" : "tnum,calt=0"));
    const Owned<char, g_free> valid(g_utf8_make_valid(words.text.substr(0, max_length).c_str(), -1));
    pango_layout_set_text(
        layout.get(),
        words.has_markup ? without_markup(valid.get(), attributes.get(), style.size).c_str() : valid.get(),
        -1);
    pango_layout_set_attributes(layout.get(), attributes.get());
    pango_layout_set_width(layout.get(), pango_units_from_double(std::max(style.max_width, style.size)));
    pango_layout_set_wrap(layout.get(), PANGO_WRAP_WORD_CHAR);
    constexpr std::array alignments{PANGO_ALIGN_LEFT, PANGO_ALIGN_CENTER, PANGO_ALIGN_RIGHT};
    pango_layout_set_alignment(layout.get(), alignments.at(static_cast<std::size_t>(2 * style.alignment)));
    if (pango_layout_get_unknown_glyphs_count(layout.get()) > 0) {
        std::string letters;
        std::ranges::copy_if(words.text, std::back_inserter(letters),
                             [](char byte) { return !is_digit(byte); });
        notices_.warn(Diagnostic("no installed font has all the letters of \"" + letters + "\"")
                          .hint("Debian's fonts-noto-core and fonts-noto-cjk have most"));
    }

    PangoRectangle extents;
    pango_layout_get_extents(layout.get(), nullptr, &extents);

    // The surface is unbounded, or Cairo would drop the glyphs outside it.
    const Owned<cairo_surface_t, cairo_surface_destroy> surface(
        cairo_recording_surface_create(CAIRO_CONTENT_ALPHA, nullptr));
    const Owned<cairo_t, cairo_destroy> canvas(cairo_create(surface.get()));
    cairo_move_to(canvas.get(), -pango_units_to_double(extents.x), 0);
    pango_cairo_layout_path(canvas.get(), layout.get());
    return {{cairo_copy_path(canvas.get()), cairo_path_destroy},
            words.text.empty()
                ? Vec2(0)
                : Vec2(pango_units_to_double(extents.width), pango_units_to_double(extents.height))};
}

void check_font_family(const std::string& family) {
    static const std::vector<std::string> installed = [] {
        const Owned<PangoFontMap, g_object_unref> fonts(pango_cairo_font_map_new());
        PangoFontFamily** families = nullptr;
        int count = 0;
        pango_font_map_list_families(fonts.get(), &families, &count);
        std::vector<std::string> names(count);
        std::transform(families, families + count, names.begin(), pango_font_family_get_name);
        g_free(static_cast<void*>(families));
        return names;
    }();
    if (std::ranges::none_of(installed,
                             [&](const std::string& name) { return lower_case(name) == lower_case(family); }))
        throw Error("no font called \"" + family + "\" is installed")
            .hint(did_you_mean(family, installed))
            .hint("`fc-list : family` lists those that are");
}
OSCAR_LATE_EXPORT(check_font_family);

}  // namespace oscar::recorder
