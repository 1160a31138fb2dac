#pragma once

#include <map>

#include "director/bytecode/message.hpp"
#include "director/idle_watch.hpp"
#include "director/object.hpp"

namespace oscar {

/// The table behind the Cause that every slot keeps of its last write.
class Causes {
public:
    struct Record {
        Place place;
        Message message;   ///< A script's, unless there is a doer.
        std::string doer;  ///< What was having its turn: "the MOVE `rise`".
    };

    Cause of_message(Place place, Message message);
    Cause of_turn(const Object& doer);
    const Record& operator[](Cause cause) const { return records_[cause]; }

    /// Finds those that come to nothing.
    IdleWatch idle_watch{*this};

private:
    static constexpr Cause by_console = by_correction + 1;
    std::vector<Record> records_{{}, {}, {}, {.doer = "a console"}};
    /// The many cues that one line makes share a record.
    std::map<std::tuple<const Source*, std::uint32_t, std::string>, Cause> turns_;
};

}  // namespace oscar
