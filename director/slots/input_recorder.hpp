#pragma once

// Learns the inputs of code that, unlike a binding, may change things, and tells when they may have changed.
// An input is a slot that the code reads and does not write.

#include "director/slots/binding_engine.hpp"

namespace oscar::inline director {

class InputRecorder {
public:
    /// `on_stale` is called in the middle of a write, so it should only take a note.
    explicit InputRecorder(std::function<void()> on_stale);

    /// Runs `work`, whose inputs take the place of the earlier ones, even if it throws.
    void run(const std::function<void()>& work);
    bool has_changed() const { return reader_.has_changed_input(); }
    void forget_inputs() { reader_.forget_inputs(); }

    // While the work runs.

    void saw_read(DependencyNode& node);
    bool has_written(const SlotBase& slot) const { return written_.contains(&slot); }
    /// From now on the slot is no input.
    void saw_write(const SlotBase& slot);

    /// The slot is no longer an input of any recorder.
    static void drop_everywhere(const SlotBase& slot);

private:
    void finish();

    Binding reader_;                               ///< It is never evaluated.
    std::unordered_set<const SlotBase*> written_;  ///< Only compared, since some may be gone.
};

}  // namespace oscar::inline director
