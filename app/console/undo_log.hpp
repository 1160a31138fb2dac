#pragma once

// What consoles have lately made and set, so that a statement which the film cannot live with can be taken back.
// Some mistakes only show when the next shot is composed, or physics takes its next step.
//
// It restores slots in place, and does not go back in time as a Run does. A replay would take as long as the
// film has lasted, while its clock runs on, and could not take back what has been sent to a steered program.

#include <deque>
#include <optional>

#include "app/common/entry.hpp"

namespace oscar {

class Object;
struct SlotInfo;

class UndoLog {
public:
    /// Around the running of a statement.
    void open(const Entry& entry);
    void close();
    /// Forgets what a frame has been shot with.
    void prune();
    /// The newest, or the one that an error points at. Gives its place; nothing if there is none.
    std::optional<Place> undo(const Location& suspect = {});

private:
    struct Setting {
        Object* object;
        const SlotInfo* slot;
    };
    struct Record {
        Place place;
        std::uint64_t first_serial = 0;
        std::uint64_t end_serial = 0;
        std::int64_t tick = 0;
        std::vector<Setting> settings;
        /// Of a global that keeps the old values, and then their objects, from the collector.
        std::size_t keeper = 0;
    };

    const Director* director_ = nullptr;
    std::uint64_t run_ = 0;
    std::deque<Record> records_;
    std::size_t opened_ = 0;
};

}  // namespace oscar
