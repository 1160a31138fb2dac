#pragma once

// A trial is a scope whose changes are taken back when it ends: every write to a slot, what the bindings
// made of it, and whatever other state is named to `keep`. A scene looks at a moment between two ticks in
// one. Effects that cannot be taken back, such as printing or making an actor, are errors meanwhile.

#include <functional>
#include <memory>
#include <vector>

#include "director/values/execution_state.hpp"

namespace oscar::inline director {

/// The old values are no roots, so no garbage may be collected while a trial lasts.
class Trial {
public:
    Trial();
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial();

    static bool is_running() { return active_execution->trial != nullptr; }
    /// Throws if a trial is running.
    static void forbid(const char* action);

    // Outside a trial, these do nothing.

    /// Gives the variables their present values back when the trial ends.
    static void keep(auto&... state) {
        if (is_running()) [[unlikely]]
            (save(state), ...);
    }
    static void on_end(std::function<void()> undo);

private:
    /// Its destructor does the undoing.
    struct Undo {
        virtual ~Undo() = default;
    };
    template <class T>
    struct Saved final : Undo {
        explicit Saved(T& variable) : place(variable), old(variable) {}
        ~Saved() override { place = std::move(old); }

        T& place;
        T old;
    };

    template <class T>
    [[gnu::cold, gnu::noinline]] static void save(T& state) {
        add(std::unique_ptr<Undo>(new Saved<T>(state)));
    }
    static void add(std::unique_ptr<Undo> undo);

    std::vector<std::unique_ptr<Undo>> undos_;
};

}  // namespace oscar::inline director
