#pragma once

// Draws shots on a thread of its own while the script is still waiting for its data, and leaves the pictures
// with the frame clerk. The film is shot afterwards as usual, so a frame that turns out otherwise is merely
// drawn again. All calls come from the script's thread.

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

/// What has been drawn ahead of a film.
struct HeadStart {
    /// The folder with the pictures: the cache, or else a temporary one that lasts as long as the
    /// `DrawAhead`.
    std::string folder;
    std::int64_t pictures = 0;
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

    /// Queues a shot. Rethrows any earlier shot's failure, so that nobody waits for a long simulation in
    /// vain.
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
