#pragma once

// Keeps what was costly to make, by a key that covers all that it was made from. All of a process's caches
// share one budget of memory. Any thread may use them.

#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>

#include "base/hash.hpp"

namespace oscar::inline base {

/// What all caches together may hold. Unless set, it is a quarter of `memory_limit()`.
std::uint64_t memory_budget();
/// 0 stands for the default.
void set_memory_budget(std::uint64_t bytes);

/// Holds the values that were used last, and also finds dropped ones that are still in use elsewhere.
class Cache {
public:
    struct Limits {
        /// So many stay whatever their size and the budget, since the next frame needs them anyway.
        std::size_t always_held = 1;
        std::size_t max_held = 1;
        std::uint64_t max_bytes = UINT64_MAX;
    };

    explicit Cache(const Limits& limits);
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;
    ~Cache();

    /// Returns the key's value, or that of `make()`, which must have a method `bytes()`. Threads that ask for
    /// a value while it is being made help with its parallel loops. One key must always mean one type.
    template <class Make>
    auto get(const Digest& key, const Make& make) {
        using T = std::invoke_result_t<Make>;
        return std::static_pointer_cast<const T>(find_or_make(key, [&] {
            // `make_shared` would move the value.
            const std::shared_ptr<const T> made(new T(make()));
            return Sized{made, made->bytes()};
        }));
    }
    void set_limits(const Limits& limits);

private:
    struct Sized {
        std::shared_ptr<const void> value;
        std::uint64_t bytes = 0;
    };
    struct State;

    std::shared_ptr<const void> find_or_make(const Digest& key, const std::function<Sized()>& make);

    std::unique_ptr<State> state_;
};

/// Caches by name, for code that keeps its results with an object which does not know of them.
class Memo {
public:
    Memo();
    Memo(const Memo&) = delete;
    Memo& operator=(const Memo&) = delete;
    ~Memo();

    /// The cache of that name, which holds one value, or `max_held` as far as the budget allows.
    Cache& cache(std::string_view name, std::size_t max_held = 1);

private:
    struct State;

    std::unique_ptr<State> state_;
};

}  // namespace oscar::inline base
