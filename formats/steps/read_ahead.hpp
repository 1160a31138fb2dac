#pragma once

// Steps that were read for their summaries wait here for their frames, so that they are parsed once. The
// earliest are kept, since a film asks for those first. Any thread may call it.

#include <map>
#include <mutex>

#include "geometry/store/data_provider.hpp"
#include "geometry/store/memory_shares.hpp"

namespace oscar::formats {

class ReadAhead {
public:
    struct KeptStep {
        geometry::WantedFields wanted;
        Geometry geometry;
    };

    bool has_room_for(std::uint64_t step_bytes) {
        const std::scoped_lock lock(mutex_);
        return geometry::may_keep_for_frames(steps_.size(), bytes_, step_bytes);
    }

    void keep(std::size_t index, geometry::WantedFields wanted, Geometry geometry) {
        const std::scoped_lock lock(mutex_);
        if (steps_.contains(index) || !geometry::may_keep_for_frames(steps_.size(), bytes_, geometry.bytes()))
            return;
        bytes_ += geometry.bytes();
        steps_[index] = {std::move(wanted), std::move(geometry)};
    }

    /// Gives each step once.
    std::optional<KeptStep> take(std::size_t index) {
        const std::scoped_lock lock(mutex_);
        auto found = steps_.extract(index);
        if (found.empty()) return std::nullopt;
        bytes_ -= found.mapped().geometry.bytes();
        return std::move(found.mapped());
    }

    void clear() {
        const std::scoped_lock lock(mutex_);
        steps_.clear();
        bytes_ = 0;
    }

private:
    std::mutex mutex_;
    std::map<std::size_t, KeptStep> steps_;
    std::uint64_t bytes_ = 0;
};

}  // namespace oscar::formats
