#include "director/causes.hpp"

namespace oscar {

Cause Causes::of_message(Place place, Message message) {
    // Consoles send statements without end, and so share a record.
    if (place.guest() != 0) return by_console;
    records_.push_back({std::move(place), std::move(message)});
    return static_cast<Cause>(records_.size() - 1);
}

Cause Causes::of_turn(const Object& doer) {
    if (doer.turn_ != unknown_cause) return doer.turn_;
    const Place& place = doer.made_at();
    const auto [entry, is_new] = turns_.try_emplace(
        {place.source.get(), place.span.begin, doer.description()}, static_cast<Cause>(records_.size()));
    if (is_new) records_.push_back({place, {}, doer.description()});
    doer.turn_ = entry->second;
    return doer.turn_;
}

}  // namespace oscar
