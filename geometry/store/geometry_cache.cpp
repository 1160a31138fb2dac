#include "geometry/store/geometry_cache.hpp"

#include <oneapi/tbb/task_arena.h>

namespace oscar::geometry {

GeometryPtr GeometryCache::get(const Digest& key, const std::function<Geometry()>& make) {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[key];
    if (GeometryPtr found = entry.made.lock()) {
        hold(key, found);
        return found;
    }
    if (const std::shared_future<GeometryPtr> pending = entry.pending; pending.valid()) {
        lock.unlock();
        return pending.get();
    }
    std::promise<GeometryPtr> promise;
    entry.pending = promise.get_future().share();
    lock.unlock();
    try {
        // Isolated, or this thread could pick up another frame's task and wait there for its own result.
        GeometryPtr made =
            tbb::this_task_arena::isolate([&] { return std::make_shared<const Geometry>(make()); });
        promise.set_value(made);
        lock.lock();
        entry.made = made;
        entry.pending = {};
        hold(key, made);
        return made;
    } catch (...) {
        promise.set_exception(std::current_exception());
        lock.lock();
        entries_.erase(key);
        throw;
    }
}

void GeometryCache::hold(const Digest& key, const GeometryPtr& geometry) {
    if (auto& held = entries_[key].held) {
        recent_.splice(recent_.begin(), recent_, *held);
    } else {
        held = recent_.emplace(recent_.begin(), key, geometry);
        held_bytes_ += geometry->bytes();
    }
    // Without a limit on their number, a long run of small steps would take more memory than a short one.
    constexpr std::size_t max_held = 96;
    while ((held_bytes_ > budget_ || recent_.size() > max_held) && recent_.size() > always_held_) {
        held_bytes_ -= recent_.back().second->bytes();
        entries_[recent_.back().first].held.reset();
        recent_.pop_back();
    }
    if (entries_.size() > next_sweep_) {
        std::erase_if(entries_, [](const auto& item) {
            return item.second.made.expired() && !item.second.pending.valid();
        });
        next_sweep_ = 2 * entries_.size() + 16;
    }
}

}  // namespace oscar::geometry
