#pragma once

// Renders shots speculatively on a worker thread while the script is still waiting for its data, and stores
// the pictures in the frame cache (frameclerk/). The film is rendered afterwards as usual, so a frame that
// has changed by then just misses the cache. All calls come from the script's thread.

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "base/notices.hpp"
#include "base/scratch_folder.hpp"
#include "engine/run.hpp"
#include "engine/shooting/options.hpp"
#include "stage/shot.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::engine {

/// Where the pictures that were rendered in advance are, how many there are, and when the work began.
struct HeadStart {
    /// The folder with the pictures: the cache, or else a temporary one that lasts as long as the
    /// `DrawAhead`.
    std::string folder;
    std::int64_t picture_count = 0;
    std::chrono::steady_clock::time_point began;
};

class DrawAhead {
public:
    DrawAhead(std::string cache_folder, geometry::GeometryStore& geometry, Notices& notices,
              ShootingObserver& observer)
        : geometry_(geometry), notices_(notices), observer_(observer), head_start_{std::move(cache_folder)} {}
    DrawAhead(const DrawAhead&) = delete;
    DrawAhead& operator=(const DrawAhead&) = delete;
    ~DrawAhead();

    /// Queues a shot. Blocks while the queue is full. Rethrows any error from rendering an earlier shot, so
    /// that the user need not wait for the end of a long simulation to see it.
    void add(Shot shot);
    /// Whether the queue is at least half full. If it is not, `add` will not block.
    bool is_behind();
    /// Stops the thread and drops the queued shots. Returns nothing if no shot was ever added.
    std::optional<HeadStart> stop();

private:
    void work();
    /// Waits for shots. Returns an empty batch once `stop` has been called.
    std::vector<Shot> next_batch();

    geometry::GeometryStore& geometry_;
    Notices& notices_;
    ShootingObserver& observer_;
    std::optional<ScratchFolder> scratch_;
    HeadStart head_start_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<Shot> queue_;
    bool is_stopping_ = false;
    std::exception_ptr failure_;
    std::thread worker_;
};

}  // namespace oscar::engine
