#include "classes/edit/segment.hpp"

#include <algorithm>
#include <array>

#include "classes/scene/scene.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/operators.hpp"
#include "stage/film_results.hpp"

namespace oscar::classes {

void Segment::prepare() {
    throw Error(description() + " belongs among the `cues` of an EDITOR, or the `clips` of PANELS")
        .at(made_at())
        .hint("there they follow one another with no SEQUENCE, and `delay=` makes a pause");
}

std::int64_t Segment::frames() const {
    const double count = ticks_until(length(), fps_);
    if (!(count <= max_frames)) throw Error("a film may have a million frames at most").at(made_at());
    return std::max<std::int64_t>(std::llround(count), 1);
}

Area Segment::own_area() const {
    if (const auto& given = area()) {
        const std::vector<double>& sides = *given;
        if (sides.size() != 4 || std::min(sides[2], sides[3]) <= 0 ||
            std::max(sides[0] + sides[2], sides[1] + sides[3]) > 1 + 1e-9)
            throw Error("the `area` of " + description() +
                        " must be (left, top, width, height), inside (0, 0, 1, 1)")
                .at(made_at());
        return {{sides[0], sides[1]}, {sides[2], sides[3]}};
    }
    const std::optional<Anchor> corner = inset();
    const double relative_aspect = own_aspect().value_or(film_aspect_) / film_aspect_;
    const Vec2 size =
        glm::min(inset_size() * Vec2(std::sqrt(relative_aspect), 1 / std::sqrt(relative_aspect)), 1.0);
    const Vec2 margin =
        glm::min(0.04 * Vec2(1 / film_aspect_, 1) * std::min(film_aspect_, 1.0), (1.0 - size) / 2.0);
    return corner ? Area{margin + anchor_of(*corner) * (1.0 - size - 2.0 * margin), size} : Area();
}

void Segment::add_panes(std::int64_t frame, const Area& outer_area, std::vector<Pane>& panes) const {
    const Area inner_area = outer_area.part(own_area());
    std::vector<Pane> own = own_panes(std::min(frame, frames() - 1), inner_area);
    const bool has_margin = !inset() && inner_area != outer_area;
    const std::vector<Overlay> of_cast = OverlayMember::overlays_of(cast().get());
    std::vector<Overlay> overlays = has_margin ? std::vector<Overlay>() : of_cast;
    if (!label().is_nil())
        overlays.insert(overlays.begin(), {.content = overlay::Label{{to_text(plain_value(label()))}},
                                           .corner = Anchor::top,
                                           .height = 0.042});
    if (own.size() > 1) own.push_back({.area = inner_area, .backdrop_colors = own[0].backdrop_colors});
    own.back().overlays.insert(own.back().overlays.end(), overlays.begin(), overlays.end());
    own[0].is_framed = inset().has_value();
    if (has_margin)
        panes.push_back({.area = outer_area,
                         .background = own[0].backdrop_colors,
                         .backdrop_colors = own[0].backdrop_colors});
    panes.insert(panes.end(), own.begin(), own.end());
    if (has_margin && !of_cast.empty())
        panes.push_back({.area = outer_area, .backdrop_colors = own[0].backdrop_colors, .overlays = of_cast});
}

Layer Segment::layer(std::int64_t frame, std::int64_t count) const {
    const auto progress = [&](std::int64_t done, std::int64_t all) {
        return done < all ? static_cast<double>(done) / static_cast<double>(all) : 1;
    };
    Layer made{.is_inset = inset().has_value(),
               .opacity = progress(frame + 1, frames_in(dissolve()) + 1) *
                          progress(frame, frames_in(fade_in())) *
                          progress(count - 1 - frame, frames_in(fade_out())),
               .wipe_fraction = progress(frame + 1, frames_in(wipe()) + 1),
               .wipe_from = wipe_from()};
    add_panes(frame, Area(), made.panes);
    return made;
}

void declare_segment(Director& director) {
    const SlotOptions seconds{"seconds", Limits{0, 3600}};
    ClassBuilder<Segment>(
        director, "CUE",
        "What an editor's pictures share. One that is given no `start` or `after:` follows the one before.")
        .slot("dissolve", &Segment::dissolve, "How long it overlaps the cue before, coming up through it.",
              seconds)
        .slot("wipe", &Segment::wipe, "The same, behind a moving edge.", seconds)
        .slot("wipe_from", &Segment::wipe_from, "Where that edge starts.")
        .slot("fade_in", &Segment::fade_in, "From the editor's background.", seconds)
        .slot("fade_out", &Segment::fade_out, "To it.", seconds)
        .slot("area", &Segment::area,
              "The part of the picture that it takes: (left, top, width, height), as shares.",
              {.limits = zero_to_one})
        .slot("inset", &Segment::inset,
              "Makes it a small picture on top of the cue before, which it starts and ends with.")
        .slot("inset_size", &Segment::inset_size, "As a share of the picture.", {.limits = Limits{0.05, 1}})
        .slot("cast", &Segment::cast, "Overlays that are shown with it. They are not confined to its `area`.")
        .slot("label", &Segment::label, "Words at its top.");
    const auto has_own_turn = [](Segment& one) {
        return one.is_listed || one.is_in_panels ? std::optional(one.is_listed) : std::nullopt;
    };
    const auto has_actions = [](Segment& one) {
        const NameUsage& script = idle_watch(one.director()).name_usage;
        return std::ranges::any_of(
            std::array{"start_actions", "start_action", "tick_actions", "tick_action", "end_actions",
                       "end_action", "at", "during", "elapsed", "fraction"},
            [&](const char* selector) { return script.has_selector(selector); });
    };
    IdleRules<Segment>(director)
        .only_if({"start", "delay", "dissolve", "wipe", "wipe_from", "fade_in", "fade_out", "start_actions",
                  "tick_actions", "end_actions"},
                 has_own_turn, "it comes and goes with its PANELS", "set it on those")
        .only_if({"time"}, has_actions, "the editor keeps its time",
                 "`start=` places it, and a clip's `from=` skips a part")
        .only_with({"wipe_from"}, {"wipe"})
        .only_with({"inset_size"}, {"inset"})
        .only_if(
            {"inset_size"}, [](Segment& one) { return !one.area(); }, "its `area=` takes the place of that");
}

}  // namespace oscar::classes
