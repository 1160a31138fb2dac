#pragma once

// Records what consoles have recently made and set, so that a statement which breaks the film can be undone.
// Some errors only show when the next shot is composed, or physics takes its next step.
//
// It restores slots in place instead of replaying, as a Run does. A replay would take as long as the film has
// lasted, while its clock runs on, and could not take back what has been sent to a steered program.

#include <deque>
#include <optional>

#include "app/common/entry.hpp"

namespace oscar::inline director {
class Object;
struct SlotInfo;
}  // namespace oscar::inline director

namespace oscar::app {

class UndoLog {
public:
    /// Call `open` before a statement runs, and `close` after it has succeeded.
    void open(const Entry& entry);
    void close();
    /// Forgets statements that are more than a frame old, since a shot has been composed with them.
    void prune();
    /// Undoes the statement at `suspect`, or else the newest. Returns its span, or nothing if the log is
    /// empty.
    std::optional<SourceSpan> undo(const Location& suspect = {});

private:
    struct ChangedSlot {
        Object* object;
        const SlotInfo* slot;
    };
    struct Record {
        SourceSpan span;
        std::uint64_t first_serial = 0;
        std::uint64_t end_serial = 0;
        std::int64_t tick = 0;
        std::vector<ChangedSlot> changed_slots;
        /// Numbers the global that roots the old values, followed by their objects, against collection.
        std::size_t root_index = 0;
    };

    const Director* director_ = nullptr;
    std::uint64_t run_ = 0;
    std::deque<Record> records_;
    std::size_t opened_ = 0;
};

}  // namespace oscar::app
