#include "engine/cluster/foreman.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/interrupt.hpp"

namespace oscar {

using namespace std::chrono_literals;

namespace {

constexpr std::size_t largest_share = 8;

}  // namespace

Foreman::Foreman(Ranks& ranks, Pipeline& pipeline, const OpenTakes& takes, const FilmRecord& film,
                 FrameOf frame_of)
    : ranks_(ranks),
      pipeline_(pipeline),
      takes_(takes),
      film_(film),
      frame_of_(std::move(frame_of)),
      wanted_(pipeline.clerk.missing_from(film)) {
    for (std::size_t place = 0; place < wanted_.size(); ++place)
        places_[film.pictures[wanted_[place]].key] = place;
    if (wanted_.empty()) return;
    drawer_ = std::thread([this] { guarded([&] { draw_own_shares(); }); });
    correspondent_ = std::thread([this] { guarded([&] { correspond(); }); });
}

Foreman::~Foreman() {
    stop(true);
}

void Foreman::finish() {
    stop(false);
    if (failure_) std::rethrow_exception(failure_);
}

void Foreman::stop(bool at_once) {
    is_abandoned_ = at_once;
    {
        const std::scoped_lock lock(mutex_);
        is_finishing_ = true;
    }
    news_.notify_all();
    for (std::thread* thread : {&drawer_, &correspondent_}) {
        if (thread->joinable()) thread->join();
    }
}

void Foreman::guarded(const std::function<void()>& work) {
    try {
        work();
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
        news_.notify_all();
    }
}

Foreman::Share Foreman::next_share() {
    const std::scoped_lock lock(mutex_);
    const auto ranks = static_cast<std::size_t>(ranks_.count());
    // Towards the end they shrink, so that all finish together.
    const std::size_t size =
        std::clamp<std::size_t>((wanted_.size() - dealt_) / (3 * ranks), 1, largest_share);
    Share share;
    while (!is_finishing_ && share.size() < size && !given_back_.empty())
        share.push_back(given_back_.extract(given_back_.begin()).value());
    if (is_finishing_ || !share.empty() || dealt_ > asked_for_ + largest_share * (2 * ranks + 4))
        return share;
    while (share.size() < size && dealt_ < wanted_.size()) share.push_back(dealt_++);
    return share;
}

Job Foreman::job_for(const Share& share) const {
    Job job;
    for (const std::size_t place : share) {
        job.shots.push_back(shot_of(film_, wanted_[place], frame_of_));
        job.keys.push_back(film_.pictures[wanted_[place]].key);
    }
    return job;
}

void Foreman::deliver(std::size_t place, std::string packed) {
    pipeline_.clerk.keep_packed(film_.pictures[wanted_[place]].key, packed);
    const std::scoped_lock lock(mutex_);
    done_[place] = std::move(packed);
    news_.notify_all();
}

std::optional<Image> Foreman::take(const Digest& key) {
    std::unique_lock lock(mutex_);
    const auto found = places_.extract(key);
    if (!found) return std::nullopt;
    const std::size_t place = found.mapped();
    asked_for_ = std::max(asked_for_, place);
    news_.notify_all();
    while (!done_.contains(place)) {
        if (failure_) std::rethrow_exception(failure_);
        check_interrupt();
        news_.wait_for(lock, 50ms);
    }
    const std::string packed = std::move(done_[place]);
    // Those before it were in a stretch that another run has encoded meanwhile.
    for (auto old = done_.begin(); old != done_.end() && old->first <= place; old = done_.erase(old))
        places_.erase(film_.pictures[wanted_[old->first]].key);
    lock.unlock();
    return unpacked_image(packed);
}

void Foreman::draw_own_shares() {
    FrameClerk no_clerk("", pipeline_.notices);
    Pipeline own{pipeline_.geometry, no_clerk, pipeline_.notices, pipeline_.make_renderer};
    while (true) {
        const Share share = next_share();
        auto next = share.begin();
        own.draw_each(job_for(share).shots, [&](const Image& picture) {
            deliver(*next++, packed_image(picture));
            if (is_abandoned_) throw_interrupted();
        });
        std::unique_lock lock(mutex_);
        if (is_finishing_) return;
        if (share.empty()) news_.wait_for(lock, 20ms);
    }
}

void Foreman::brief() {
    GeometryStore& store = pipeline_.geometry;
    Briefing briefing{
        build_identity(), std::filesystem::current_path(), {}, store.file_shapes->opened(), takes_.paths()};
    for (auto& [key, bytes] : store.indexes().remembered())
        briefing.indexes.push_back({key, std::move(bytes)});
    const std::string letter = to_bytes(Order(std::move(briefing)));
    for (int rank = 1; rank < ranks_.count(); ++rank) {
        ranks_.send(rank, letter);
        at_work_[rank];
    }
}

void Foreman::read(const Ranks::Letter& letter) {
    auto report = from_bytes<Report>(letter.bytes);
    if (report.kind == Report::Kind::notice) return pipeline_.notices.pass_on(report.bytes);
    Share& owed = at_work_.at(letter.sender);
    if (report.kind == Report::Kind::picture) {
        deliver(owed.front(), std::move(report.bytes));
        owed.erase(owed.begin());
        return;
    }
    pipeline_.notices.warn(Diagnostic("some ranks are left idle: " + report.bytes)
                               .hint("all should see the same files under the same names"));
    const std::scoped_lock lock(mutex_);
    given_back_.insert(owed.begin(), owed.end());
    at_work_.erase(letter.sender);
    news_.notify_all();
}

void Foreman::correspond() {
    brief();
    while (!is_abandoned_) {
        while (const std::optional<Ranks::Letter> letter = ranks_.receive()) read(*letter);
        bool is_any_owed = false;
        for (auto& [rank, owed] : at_work_) {
            if (owed.empty()) {
                owed = next_share();
                if (!owed.empty()) ranks_.send(rank, to_bytes(Order(job_for(owed))));
            }
            is_any_owed = is_any_owed || !owed.empty();
        }
        if (const std::scoped_lock lock(mutex_); is_finishing_ && !is_any_owed) return;
        std::this_thread::sleep_for(1ms);
    }
}

}  // namespace oscar
