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

void Segment::plan(double film_fps, Size film_size, double outer_rate) {
    total_rate_ = outer_rate * rate();
    fps_ = film_fps / total_rate_;
    film_size_ = film_size;
    planned_corner_ = stated_area().corner;
}

Area Segment::stated_area() const {
    if (const auto& given = area()) {
        const std::vector<double>& sides = *given;
        if (sides.size() != 4)
            throw Error("the `area` of " + description() + " must be (left, top, width, height)")
                .at(made_at());
        return {{sides[0], sides[1]}, {sides[2], sides[3]}};
    }
    const std::optional<Anchor> corner = inset();
    const double relative_aspect = own_aspect().value_or(film_aspect()) / film_aspect();
    const Vec2 size =
        glm::min(inset_size() * Vec2(std::sqrt(relative_aspect), 1 / std::sqrt(relative_aspect)), 1.0);
    const Vec2 margin =
        glm::min(0.04 * Vec2(1 / film_aspect(), 1) * std::min(film_aspect(), 1.0), (1.0 - size) / 2.0);
    return corner ? Area{margin + anchor_of(*corner) * (1.0 - size - 2.0 * margin), size} : Area();
}

std::vector<double> Segment::area_sides() const {
    if (area()) return *area();
    const auto [corner, size] = stated_area();
    return {corner.x, corner.y, size.x, size.y};
}

bool Segment::is_in_view() const {
    const auto [corner, size] = stated_area();
    return glm::all(glm::lessThan(glm::max(corner, 0.0), glm::min(corner + size, 1.0)));
}

Area Segment::own_area() const {
    Area own = stated_area();
    // One that is to grow from nothing is framed for the whole picture.
    if (std::min(own.size.x, own.size.y) <= 0) own.size = Vec2(1);
    if (own.corner == planned_corner_) return own;
    // Once it has moved, its sides are rounded as they were at first, or its size would quiver.
    const Vec2 film(film_size_.width, film_size_.height);
    const Size size = Area{planned_corner_, own.size}.pixels(film_size_);
    return {Vec2(own.first_pixel(film_size_)) / film, Vec2(size.width, size.height) / film};
}

bool Segment::covers_frame() const {
    if (transparency() != Transparency::never || opacity() < 1 || inset() || own_area() != Area() ||
        !is_in_view())
        return false;
    const double margin = std::abs(own_aspect().value_or(film_aspect()) / film_aspect() - 1);
    return margin * std::max(film_size_.width, film_size_.height) < 0.5;
}

void Segment::add_panes(std::int64_t frame, const Area& outer_area, bool is_over,
                        std::vector<Pane>& panes) const {
    const Area inner_area = outer_area.part(own_area());
    if (const Size size = inner_area.pixels(film_size_); std::max(size.width, size.height) > Size::max_side)
        throw Error("the `area` of " + description() + " is more than 16384 pixels wide or high")
            .at(made_at());
    const bool is_framed = inset() && transparency() == Transparency::never;
    std::vector<Pane> own = own_panes(std::min(frame, frames() - 1), inner_area, is_over && !is_framed);
    const bool has_margin = !inset() && (inner_area != outer_area || !is_in_view());
    const std::vector<Overlay> of_cast = OverlayMember::overlays_of(cast().get());
    std::vector<Overlay> overlays = has_margin ? std::vector<Overlay>() : of_cast;
    if (!label().is_nil())
        overlays.insert(overlays.begin(), {.content = overlay::Label{{to_text(plain_value(label()))}},
                                           .corner = Anchor::top,
                                           .height = 0.042});
    if (own.size() > 1) own.push_back({.area = inner_area, .backdrop_colors = own[0].backdrop_colors});
    own.back().overlays.insert(own.back().overlays.end(), overlays.begin(), overlays.end());
    own[0].is_framed = is_framed;
    if (has_margin && !is_over)
        panes.push_back({.area = outer_area,
                         .background = own[0].backdrop_colors,
                         .backdrop_colors = own[0].backdrop_colors});
    if (is_in_view()) {
        panes.insert(panes.end(), own.begin(), own.end());
    } else {
        panes.push_back({.area = outer_area, .backdrop_colors = own[0].backdrop_colors});
    }
    if (has_margin && !of_cast.empty())
        panes.push_back({.area = outer_area, .backdrop_colors = own[0].backdrop_colors, .overlays = of_cast});
}

Layer Segment::layer(std::int64_t frame, std::int64_t count, bool is_over) const {
    const auto progress = [&](std::int64_t done, std::int64_t all) {
        return done < all ? static_cast<double>(done) / static_cast<double>(all) : 1;
    };
    Layer made{.is_inset = inset().has_value(),
               .is_over = is_over,
               .opacity = opacity() * progress(frame, frames_in(fade_in())) *
                          progress(count - 1 - frame, frames_in(fade_out())),
               .dissolve_fraction = progress(frame + 1, frames_in(dissolve()) + 1),
               .wipe_fraction = progress(frame + 1, frames_in(wipe()) + 1),
               .wipe_from = wipe_from()};
    add_panes(frame, Area(), is_over, made.panes);
    if (made.has_full_strength() && covers_frame()) made.is_over = false;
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
        .slot("fade_in", &Segment::fade_in, "From what is under it, or the editor's background.", seconds)
        .slot("fade_out", &Segment::fade_out, "To that.", seconds)
        .slot("area", &Segment::area, &Segment::area_sides, &Segment::set_area,
              "The part of the picture that it takes: (left, top, width, height), as shares. It may reach "
              "outside.",
              {.limits = Limits{-10, 10}, .is_lazy = true})
        .slot("opacity", &Segment::opacity, "Below 1, what is under it shows through.",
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
        .only_if(
            {"area"}, [](Segment& one) { return one.is_in_view(); }, "none of it lies in the picture",
            "it is (left, top, width, height), and the picture is (0, 0, 1, 1)")
        .only_with({"wipe_from"}, {"wipe"})
        .only_with({"inset_size"}, {"inset"})
        .only_if(
            {"inset_size"}, [](Segment& one) { return !one.area(); }, "its `area=` takes the place of that");
}

}  // namespace oscar::classes
