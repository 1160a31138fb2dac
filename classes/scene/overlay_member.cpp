#include "classes/scene/overlay_member.hpp"

#include "classes/common/media_services.hpp"
#include "classes/scene/scene.hpp"
#include "director/clock.hpp"
#include "director/director.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/operators.hpp"
#include "director/schedule.hpp"

namespace oscar::classes {

std::string checked_font(Director& director, const std::optional<LocatedText>& font) {
    if (!font) return "";
    try {
        director.service<const MediaServices>().check_font(font->text);
    } catch (Error& error) {
        throw std::move(error).at(font->span);
    }
    return font->text;
}

std::string with_unit(const std::string& name, const std::string& unit) {
    return unit.empty() || name.empty() ? name + unit : name + " (" + unit + ")";
}

overlay::Words OverlayMember::words_of(const Value& given, const std::string& otherwise) const {
    return given.is_nil() ? overlay::Words{otherwise} : overlay::Words{to_text(plain_value(given)), markup()};
}

double OverlayMember::fade_factor() const {
    const double now = director().schedule().time();
    const double end = start() + duration().value_or(infinity);
    if (!visible() || !has_reached(now, start()) || has_reached(now, end)) return 0;
    const auto ramp = [](double elapsed, double length) {
        return length > 0 ? std::clamp(elapsed / length, 1e-3, 1.0) : 1;
    };
    return std::min(ramp(now - start(), fade_in().value_or(fade())),
                    ramp(end - now, fade_out().value_or(fade())));
}

std::vector<Overlay> OverlayMember::overlays_of(const std::vector<OverlayMember*>& members) {
    std::vector<Overlay> overlays;
    for (const OverlayMember* one : members) {
        try {
            if (auto shown = one->fade_factor() > 0 ? one->content() : std::nullopt)
                overlays.push_back({one->serial(), std::move(*shown), one->corner(), one->position(),
                                    one->height(), checked_font(one->director(), one->font()), one->color(),
                                    one->plate_color(), one->plate() || one->plate_color(),
                                    one->opacity() * one->fade_factor()});
        } catch (Error& error) {
            error.locate_if_unknown(one->made_at().locate());
            throw;
        }
    }
    // Legends that stand one above the other share the height.
    for (Overlay& one : overlays) {
        const auto is_alike = [&](const Overlay& other) {
            return std::holds_alternative<overlay::Legend>(other.content) && other.corner == one.corner &&
                   !other.position;
        };
        const auto count = static_cast<double>(std::ranges::count_if(overlays, is_alike));
        if (auto* legend = std::get_if<overlay::Legend>(&one.content);
            legend != nullptr && count > 1 && anchor_of(one.corner).x != 0.5)
            legend->length = std::clamp(0.92 / count - 8.5 * one.height, 0.05, legend->length);
    }
    return overlays;
}

std::vector<std::shared_ptr<const Chart>> OverlayMember::charts_of(
    const std::vector<OverlayMember*>& members) {
    std::vector<std::shared_ptr<const Chart>> charts;
    for (const OverlayMember* one : members) {
        if (auto own = one->chart()) charts.push_back(std::make_shared<Chart>(std::move(*own)));
    }
    return charts;
}

namespace {

bool is_overlay_in_use(OverlayMember& overlay) {
    return !is_unreferenced(overlay) || (Scene::running(overlay.director()) != nullptr &&
                                         !Scene::running(overlay.director())->cast.is_set());
}

std::optional<bool> has_come_to_start(OverlayMember& overlay) {
    if (Scene::running(overlay.director()) == nullptr && !overlay.belongs_to_editor) return std::nullopt;
    return overlay.start() <= 0 || overlay.director().schedule().time() > overlay.start();
}

}  // namespace

void declare_overlay(Director& director) {
    using O = OverlayMember;
    ClassBuilder<O>(director, "CAST_MEMBER",
                    "What is drawn over the picture, and laid out the same at any size. Changing it draws no "
                    "3D frame again.")
        .slot("start", &O::start, "When it appears, in the scene or the editor that shows it.", {"seconds"})
        .slot("duration", &O::duration, "With nil, it stays.", {"seconds", not_negative})
        .slot("fade", &O::fade, "How long it takes to appear and to go.", {"seconds", not_negative})
        .slot("fade_in", &O::fade_in, "How long it takes to appear. With nil, `fade`.",
              {"seconds", not_negative})
        .slot("fade_out", &O::fade_out, "How long it takes to go. With nil, `fade`.",
              {"seconds", not_negative})
        .slot("corner", &O::corner, "Where it stands. Those that share a place are stacked.")
        .slot("position", &O::position,
              "In place of that: where that corner of it stands, as shares of the picture from the top left.")
        .slot("height", &O::height, "The size of its type, as a share of the picture's height.",
              {.limits = Limits{0.005, 1}})
        .slot("font", &O::font, "An installed family. With nil, Inter.")
        .slot("color", &O::color, "Its colour; with nil, dark or light to suit the background.",
              {.blend = Blend::color})
        .slot("plate", &O::plate, "Whether it has a plate behind it.")
        .slot("plate_color", &O::plate_color, "With nil, to suit the background.", {.blend = Blend::color})
        .slot("opacity", &O::opacity, "How solid it looks.", {.limits = zero_to_one})
        .slot("markup", &O::markup,
              "Whether `_` and `^` in its own words make sub- and superscripts, as in \"CO_2\" and "
              "\"10^{-3}\".");
    IdleRules<O>(director)
        .used_if(is_overlay_in_use, "it is in the `cast=` of no scene and no editor")
        .used_if(has_come_to_start, "the end comes before its `start=`",
                 "that is counted in the scene or the editor that shows it")
        .only_if(
            {"fade_out"}, [](O& one) { return one.duration().has_value(); },
            "it has no `duration=`, so it never goes")
        .only_if(
            {"fade"}, [](O& one) { return !one.fade_in() || (one.duration() && !one.fade_out()); },
            "its `fade_in=` and `fade_out=` take the place of that");
}

}  // namespace oscar::classes
