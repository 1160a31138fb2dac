#include "director/causes.hpp"

namespace oscar::inline director {

Cause Causes::of_message(SourceSpan span, Message message) {
    // Consoles send statements without end, and so share a record.
    if (span.client() != 0) return by_console;
    records_.push_back({std::move(span), std::move(message)});
    return static_cast<Cause>(records_.size() - 1);
}

Cause Causes::of_turn(const Object& originator) {
    if (originator.turn_ != unknown_cause) return originator.turn_;
    const SourceSpan& span = originator.made_at();
    const auto [entry, is_new] = turns_.try_emplace(
        {span.source.get(), span.bytes.begin, originator.description()}, static_cast<Cause>(records_.size()));
    if (is_new) records_.push_back({span, {}, originator.description()});
    originator.turn_ = entry->second;
    return originator.turn_;
}

}  // namespace oscar::inline director
