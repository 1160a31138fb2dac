#pragma once

// Distributes a film's uncached pictures among the worker ranks and a thread on rank 0, and caches the
// results. It stays only a little ahead of the recorder, so that few pictures wait in memory.

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "engine/cluster/messages.hpp"
#include "engine/cluster/ranks.hpp"
#include "engine/shooting/pipeline.hpp"
#include "formats/takes/open_takes.hpp"

namespace oscar::engine {

class Coordinator {
public:
    Coordinator(Ranks& ranks, FramePipeline& pipeline, const formats::OpenTakes& takes,
                const frameclerk::FilmRecord& film, FrameOf frame_of);
    Coordinator(const Coordinator&) = delete;
    Coordinator& operator=(const Coordinator&) = delete;
    ~Coordinator();

    /// Waits for the picture with this key. Returns nothing if the clerk already had it.
    std::optional<Image> take(const Digest& key);
    /// Waits until no rank has work left.
    void finish();

private:
    /// Indexes into `missing_pictures_`.
    using Batch = std::vector<std::size_t>;

    void send_setup();
    /// Returns an empty batch if there is no work just now.
    Batch next_batch();
    DrawJob job_for(const Batch& batch) const;

    void deliver(std::size_t index, std::string packed);
    void draw_own_batches();
    void exchange_messages();
    void handle_reply(const Ranks::Message& message);
    void run_capturing_failure(const std::function<void()>& work);
    void stop(bool abandon);

    Ranks& ranks_;
    FramePipeline& pipeline_;
    const formats::OpenTakes& takes_;
    const frameclerk::FilmRecord& film_;
    FrameOf frame_of_;
    std::vector<std::size_t> missing_pictures_;  ///< Indexes into the film's pictures.
    std::map<Digest, std::size_t> index_of_key_;
    /// The pictures that each rank has yet to return. A rank that refuses a job is removed.
    std::map<int, Batch> pending_by_rank_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::set<std::size_t> refused_;
    std::size_t assigned_ = 0;
    std::size_t furthest_taken_ = 0;
    std::map<std::size_t, std::string> done_;
    std::exception_ptr failure_;
    bool is_finishing_ = false;
    std::atomic<bool> is_abandoned_ = false;
    std::thread draw_thread_;
    std::thread message_thread_;
};

}  // namespace oscar::engine
