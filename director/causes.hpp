#pragma once

// The table behind the `Cause` that every slot keeps of its last write: which message or cue wrote it.

#include <map>

#include "director/bytecode/message.hpp"
#include "director/idle_watch.hpp"
#include "director/object.hpp"

namespace oscar::inline director {

class Causes {
public:
    struct Record {
        SourceSpan span;
        Message message;         ///< The script's message; unused if `originator` is set.
        std::string originator;  ///< The object being ticked, as in "the MOVE `rise`".
    };

    explicit Causes(const ExecutionState& execution) : idle_watch(*this, execution) {}

    Cause of_message(SourceSpan span, Message message);
    Cause of_turn(const Object& originator);
    const Record& operator[](Cause cause) const { return records_[cause]; }

    /// Finds the messages that have no effect.
    IdleWatch idle_watch;

private:
    static constexpr Cause by_console = by_correction + 1;
    std::vector<Record> records_{{}, {}, {}, {.originator = "a console"}};
    /// The many cues that one line makes share a record.
    std::map<std::tuple<const Source*, std::uint32_t, std::string>, Cause> turns_;
};

}  // namespace oscar::inline director
