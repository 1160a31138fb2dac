#pragma once

#include <condition_variable>
#include <set>
#include <thread>

#include "engine/cluster/letters.hpp"
#include "engine/cluster/ranks.hpp"
#include "engine/shooting/pipeline.hpp"
#include "formats/takes/open_takes.hpp"

namespace oscar {

/// On rank 0: deals out the pictures that a film lacks, to the other ranks and to a thread of its own, and
/// keeps what comes back. It stays only a little ahead of the recorder.
class Foreman {
public:
    Foreman(Ranks& ranks, Pipeline& pipeline, const OpenTakes& takes, const FilmRecord& film,
            FrameOf frame_of);
    Foreman(const Foreman&) = delete;
    Foreman& operator=(const Foreman&) = delete;
    ~Foreman();

    /// Waits for it. Nothing if it was not dealt out.
    std::optional<Image> take(const Digest& key);
    /// Waits until no rank has work left.
    void finish();

private:
    /// Places in `wanted_`.
    using Share = std::vector<std::size_t>;

    void brief();
    /// Empty if there is nothing to do just now.
    Share next_share();
    Job job_for(const Share& share) const;

    void deliver(std::size_t place, std::string packed);
    void draw_own_shares();
    void correspond();
    void read(const Ranks::Letter& letter);
    void guarded(const std::function<void()>& work);
    void stop(bool at_once);

    Ranks& ranks_;
    Pipeline& pipeline_;
    const OpenTakes& takes_;
    const FilmRecord& film_;
    FrameOf frame_of_;
    std::vector<std::size_t> wanted_;  ///< Places among the film's pictures.
    std::map<Digest, std::size_t> places_;
    std::map<int, Share> at_work_;  ///< What each rank still owes. One that has refused is left out.

    std::mutex mutex_;
    std::condition_variable news_;
    std::set<std::size_t> given_back_;
    std::size_t dealt_ = 0;
    std::size_t asked_for_ = 0;
    std::map<std::size_t, std::string> done_;
    std::exception_ptr failure_;
    bool is_finishing_ = false;
    std::atomic<bool> is_abandoned_ = false;
    std::thread drawer_;
    std::thread correspondent_;
};

}  // namespace oscar
