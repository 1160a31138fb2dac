#include "base/cache.hpp"

#include <oneapi/tbb/collaborative_call_once.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "base/linux/memory_limit.hpp"

namespace oscar::inline base {
namespace {

std::atomic<std::uint64_t> chosen_budget = 0;

struct HeldValue {
    Digest key;
    std::shared_ptr<const void> value;
    std::uint64_t bytes;
    std::uint64_t last_use;
};

/// Newest first.
using HeldValues = std::list<HeldValue>;

}  // namespace

std::uint64_t memory_budget() {
    if (const std::uint64_t chosen = chosen_budget; chosen != 0) return chosen;
    static const std::uint64_t share = memory_limit() / 4;
    return share;
}

void set_memory_budget(std::uint64_t bytes) {
    chosen_budget = bytes;
}

struct Cache::State {
    struct Making {
        void run(const std::function<Sized()>& make) {
            const auto try_to_make = [&] {
                try {
                    made = make();
                } catch (...) {
                    failure = std::current_exception();
                }
            };
            // A failure in another frame must not cancel loops here, or half a value would be kept.
            tbb::task_group_context context(tbb::task_group_context::isolated);
            tbb::task_group(context).run_and_wait([&] { tbb::collaborative_call_once(once, try_to_make); });
        }

        tbb::collaborative_once_flag once;
        Sized made;
        std::exception_ptr failure;
    };
    struct Entry {
        std::weak_ptr<const void> value;
        std::uint64_t bytes = 0;
        std::shared_ptr<Making> making;
        std::optional<HeldValues::iterator> held;
    };
    /// What all caches share. Its mutex guards each of them.
    struct Ledger {
        std::mutex mutex;
        std::set<State*> with_spare;  ///< The caches that may hold more than they must.
        std::uint64_t held_bytes = 0;
        std::uint64_t uses = 0;
    };

    /// It is never destroyed, since static objects have caches too.
    static Ledger& ledger() {
        static auto* const one = new Ledger;
        return *one;
    }

    bool has_spare() const { return held.size() > limits.always_held; }
    /// Whether a value like the newest would push out the oldest.
    bool is_full() const {
        return !held.empty() && held.size() >= limits.always_held &&
               (held.size() >= limits.max_held || held_bytes + held.front().bytes > limits.max_bytes);
    }

    /// A value may own caches, so it is moved to `dropped`, and destroyed once the mutex is free.
    void drop_oldest(HeldValues& dropped) {
        held_bytes -= held.back().bytes;
        ledger().held_bytes -= held.back().bytes;
        entries[held.back().key].held.reset();
        dropped.splice(dropped.end(), held, std::prev(held.end()));
    }

    static void keep_to_budget(HeldValues& dropped) {
        std::set<State*>& caches = ledger().with_spare;
        while (ledger().held_bytes > memory_budget()) {
            std::erase_if(caches, [](const State* cache) { return !cache->has_spare(); });
            if (caches.empty()) return;
            const auto oldest_use = [](const State* cache) { return cache->held.back().last_use; };
            std::ranges::min(caches, {}, oldest_use)->drop_oldest(dropped);
        }
    }

    void hold(const Digest& key, Entry& entry, const std::shared_ptr<const void>& value,
              HeldValues& dropped) {
        if (entry.held) {
            held.splice(held.begin(), held, *entry.held);
            held.front().last_use = ++ledger().uses;
            return;
        }
        entry.held = held.insert(held.begin(), {key, value, entry.bytes, ++ledger().uses});
        held_bytes += entry.bytes;
        ledger().held_bytes += entry.bytes;
        while (has_spare() && (held_bytes > limits.max_bytes || held.size() > limits.max_held))
            drop_oldest(dropped);
        if (has_spare()) ledger().with_spare.insert(this);
        keep_to_budget(dropped);
        if (entries.size() <= next_sweep) return;
        std::erase_if(entries,
                      [](const auto& item) { return item.second.value.expired() && !item.second.making; });
        next_sweep = 2 * entries.size() + 16;
    }

    Limits limits;
    std::map<Digest, Entry> entries;
    HeldValues held;
    std::uint64_t held_bytes = 0;
    std::size_t next_sweep = 0;  ///< The number of entries at which expired ones are erased.
};

Cache::Cache(const Limits& limits) : state_(std::make_unique<State>(State{limits})) {}

Cache::~Cache() {
    const std::scoped_lock lock(State::ledger().mutex);
    State::ledger().held_bytes -= state_->held_bytes;
    State::ledger().with_spare.erase(state_.get());
}

void Cache::set_limits(const Limits& limits) {
    const std::scoped_lock lock(State::ledger().mutex);
    state_->limits = limits;
}

std::shared_ptr<const void> Cache::find_or_make(const Digest& key, const std::function<Sized()>& make) {
    HeldValues dropped;
    std::shared_ptr<State::Making> making;
    std::unique_lock lock(State::ledger().mutex);
    State::Entry& known = state_->entries[key];
    if (std::shared_ptr<const void> found = known.value.lock()) {
        state_->hold(key, known, found, dropped);
        return found;
    }
    if (!known.making) known.making = std::make_shared<State::Making>();
    making = known.making;
    // Room is made first, so that the new value can take the memory of the old.
    if (state_->is_full()) state_->drop_oldest(dropped);
    lock.unlock();
    dropped.clear();
    making->run(make);
    lock.lock();
    if (State::Entry& entry = state_->entries[key]; entry.making == making) {
        entry = {.value = making->made.value, .bytes = making->made.bytes};
        if (!making->failure) state_->hold(key, entry, making->made.value, dropped);
    }
    if (making->failure) std::rethrow_exception(making->failure);
    return making->made.value;
}

struct Memo::State {
    std::mutex mutex;
    std::map<std::string, Cache, std::less<>> caches;
};

Memo::Memo() : state_(std::make_unique<State>()) {}
Memo::~Memo() = default;

Cache& Memo::cache(std::string_view name, std::size_t max_held) {
    const std::scoped_lock lock(state_->mutex);
    return state_->caches.try_emplace(std::string(name), Cache::Limits{.max_held = max_held}).first->second;
}

}  // namespace oscar::inline base
