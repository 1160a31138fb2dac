#include "classes/overlays/clock.hpp"

#include <map>

#include "base/round_numbers.hpp"
#include "classes/data/liaison.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "director/director.hpp"

namespace oscar::classes {
namespace {

/// The factor from one unit of time to another. If the data's unit is not known, the script's only names it.
double factor_between(const std::string& own, const LocatedText& wanted) {
    static const std::map<std::string, double> seconds{
        {"fs", 1e-15}, {"ps", 1e-12}, {"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6},
        {"ms", 1e-3},  {"s", 1},      {"min", 60},  {"h", 3600},  {"d", 86400}};
    if (own.empty() || own == wanted.text || wanted.text.empty()) return 1;
    if (!seconds.contains(own) || !seconds.contains(wanted.text))
        throw Error("this clock counts in " + own + ", which cannot be turned into " + wanted.text)
            .at(wanted.span)
            .hint(seconds.contains(own) ? "it knows fs, ps, ns, µs, ms, s, min, h and d"
                                        : "bind `text~` to a `format` of your own");
    return seconds.at(own) / seconds.at(wanted.text);
}

}  // namespace

overlay::Label clock_label(const Value& source, const std::optional<LocatedText>& unit) {
    const auto* liaison = dynamic_cast<const Liaison*>(resolved(source).as<Object>());
    const auto* scene = dynamic_cast<const Scene*>(resolved(source).as<Object>());
    Object* other = resolved(source).as<Object>();
    if (liaison == nullptr && scene == nullptr &&
        (other == nullptr || !other->type().derives_from(*other->director().find_class("EDITOR"))))
        throw wrong_type("`clock=`", "a liaison, a SCENE or an EDITOR", source);
    const std::string own = liaison != nullptr ? liaison->time_unit() : "s";
    const double factor = unit ? factor_between(own, *unit) : 1;
    Range time_range{0, scene != nullptr && std::isfinite(scene->planned_end()) ? scene->planned_end() : 99};
    double step = time_range.high > 30 ? 0.1 : 0.01;
    if (liaison != nullptr) {
        // A stream's later steps are not known yet, and must not change the label's format.
        const std::span<const double> times =
            liaison->is_open()
                ? liaison->times_up_to(std::nextafter(liaison->known_times()[0], infinity)).first(1)
                : liaison->known_times();
        const std::span<const double> spaced =
            liaison->is_open()
                ? liaison->known_times().first(std::min<std::size_t>(liaison->known_times().size(), 2))
                : times;
        time_range = {times.front(), times.back()};
        const double span = spaced.back() - spaced.front();
        step = span > 0 ? (liaison->is_open() ? span : span / 100) : std::abs(time_range.low) / 100;
    }
    const bool is_counted = own == "step" || own == "frame" || own == "row";
    const overlay::Clock clock{
        .value =
            (liaison != nullptr ? liaison->shown_time() : other->director().send(other, "time?").number()) *
            factor,
        .decimals = is_counted ? 0 : decimals_for(2 * step * factor),
        .widest = (time_range.low < 0 ? -1 : 1) * std::max(-time_range.low, time_range.high) * factor,
        .unit = unit ? unit->text : (is_counted ? "" : own)};
    return {.words = {is_counted ? own + " " : "t = "}, .clock = clock};
}

}  // namespace oscar::classes
