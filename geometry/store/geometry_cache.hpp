#pragma once

// An LRU cache of geometry with a budget in bytes. Weak references also find evicted geometry that is still
// in use. Threads that ask for the same key share one computation.

#include <functional>
#include <future>
#include <list>
#include <map>
#include <mutex>

#include "base/hash.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class GeometryCache {
public:
    /// The newest `always_held` entries are kept, whatever their size.
    GeometryCache(std::size_t budget, std::size_t always_held) : budget_(budget), always_held_(always_held) {}

    GeometryPtr get(const Digest& key, const std::function<Geometry()>& make);
    void always_hold(std::size_t count) {
        const std::scoped_lock lock(mutex_);
        always_held_ = count;
    }

private:
    using Recent = std::list<std::pair<Digest, GeometryPtr>>;

    struct Entry {
        std::weak_ptr<const Geometry> made;
        std::shared_future<GeometryPtr> pending;
        std::optional<Recent::iterator> held;
    };

    void hold(const Digest& key, const GeometryPtr& geometry);

    std::mutex mutex_;
    std::map<Digest, Entry> entries_;
    Recent recent_;  ///< Newest first.
    std::size_t budget_;
    std::size_t always_held_;
    std::size_t held_bytes_ = 0;
    std::size_t next_sweep_ = 0;  ///< The number of entries at which expired ones are erased.
};

}  // namespace oscar::geometry
