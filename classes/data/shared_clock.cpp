#include "classes/data/shared_clock.hpp"

#include <algorithm>

#include "classes/data/liaison.hpp"

namespace oscar::classes {
namespace {

/// Where a log lies on its clock, in seconds.
struct StampedSpan {
    long double origin;
    long double first;
    /// A little past the last row, so that a log that takes over from this one still meets it.
    long double reach;
    std::size_t index = 0;
};

std::optional<StampedSpan> stamped_span(const Liaison& log) {
    constexpr double assumed_stream_seconds = 3600;
    const std::optional<LogClock> clock = log.has_data() ? log.log_clock() : std::nullopt;
    if (!clock) return std::nullopt;
    const std::span<const double> times = log.known_times();
    // How much of a stream has arrived must make no difference.
    const double length = clock->is_stream ? assumed_stream_seconds : times.back() - times.front();
    // Times that the file gives as they are can be stamps too, unless they plainly count from its start.
    if (!clock->origin && times.front() <= 0.01 * length) return std::nullopt;
    const long double origin = clock->origin.value_or(0);
    return StampedSpan{origin, origin + times.front(), origin + times.front() + 1.1 * length};
}

}  // namespace

std::vector<ClockPlace> places_on_clocks(const std::vector<Liaison*>& liaisons) {
    std::vector<ClockPlace> places(liaisons.size());
    std::vector<StampedSpan> spans;
    for (std::size_t i = 0; i < liaisons.size() && liaisons.size() > 1; ++i) {
        if (const auto span = liaisons[i]->has_time_offset() ? std::nullopt : stamped_span(*liaisons[i]))
            spans.emplace_back(*span).index = i;
    }
    std::ranges::sort(spans, {}, [](const StampedSpan& one) { return std::pair(one.first, one.origin); });
    std::optional<StampedSpan> group;
    for (const StampedSpan& span : spans) {
        if (!group || span.first > group->reach) group = span;
        group->reach = std::max(group->reach, span.reach);
        places[span.index] = {static_cast<double>(group->origin - span.origin),
                              static_cast<double>(group->first - span.origin), group->index};
    }
    return places;
}

double clock_shift(const Liaison& follower, const Liaison& leader) {
    const auto led = follower.has_time_offset() ? std::nullopt : stamped_span(leader);
    const auto own = led ? stamped_span(follower) : std::nullopt;
    if (!led || !own || own->first > led->reach || led->first > own->reach) return 0;
    return static_cast<double>(led->origin - own->origin);
}

}  // namespace oscar::classes
