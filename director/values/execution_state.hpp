#pragma once

// The part of a director's state that slots and values use. They are far too many to each point at their
// director, so they find it through `active_execution`, which only says whose code this thread is running.
// `Director::Active` sets that pointer. Code that has a director or an object in hand asks those instead.

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

namespace oscar::inline director {

class BindingEngine;
class Director;
struct DependencyNode;
class InputRecorder;
class Trial;

/// What last wrote a slot: one of these, or a record in Causes.
using Cause = std::uint32_t;
inline constexpr Cause unknown_cause = 0;
inline constexpr Cause by_binding = 1;
inline constexpr Cause by_correction = 2;

/// How much more work a script may do. A step is a call, a turn of a loop, or making one value of a list.
class StepBudget {
public:
    /// It may throw, to stop the script. It gets the number of steps that are wanted at once, if that is
    /// known.
    using Monitor = std::function<void(double wanted)>;
    static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

    /// Sets the whole allowance.
    void allow(std::int64_t steps);
    /// An error if the allowance is used up.
    void spend(std::int64_t steps = 1) {
        left_ -= steps;
        if (left_ < 0) run_out(0);
    }
    /// An error unless this many could be spent.
    void check(double steps) {
        if (steps > static_cast<double>(left_)) run_out(steps);
    }

    /// From now on it is called every few hundred steps. An empty one ends that.
    void set_monitor(Monitor monitor);
    const Monitor& monitor() const { return monitor_; }

private:
    [[gnu::cold]] void run_out(double wanted);

    std::int64_t left_ = unlimited;
    std::int64_t reserve_ = 0;  ///< Held back, so that `left_` runs out when the monitor is due.
    std::int64_t instalments_ = 0;
    Monitor monitor_;
};

struct ExecutionState {
    Director* director = nullptr;
    BindingEngine* bindings = nullptr;
    /// Gathers what the running binding reads. Null while none runs, unless it points to `recorded_reads`.
    std::vector<DependencyNode*>* binding_reads = nullptr;
    /// Stays empty. It stands for the `recorder`, so that a slot has one pointer to test and not two.
    std::vector<DependencyNode*> recorded_reads;
    InputRecorder* recorder = nullptr;
    bool has_stale_parts = false;  ///< See PartBuilder.
    /// Goes up whenever a script may have changed something, so the prompt can tell a look from a change.
    std::uint64_t changes = 0;
    /// The cause to record for a write made now.
    Cause cause = unknown_cause;
    StepBudget steps;
    Trial* trial = nullptr;  ///< Null while none runs.
};

/// Stands in while no director is active, so that the hot paths need no test for null.
extern ExecutionState no_execution;

inline thread_local constinit ExecutionState* active_execution = &no_execution;

}  // namespace oscar::inline director
