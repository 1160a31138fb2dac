#include "engine/cluster/coordinator.hpp"

#include <filesystem>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/build_identity.hpp"
#include "base/interrupt.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::engine {

using namespace std::chrono_literals;

namespace {

constexpr std::size_t max_batch_size = 8;

}  // namespace

Coordinator::Coordinator(Ranks& ranks, FramePipeline& pipeline, const formats::OpenTakes& takes,
                         const frameclerk::FilmRecord& film, FrameOf frame_of)
    : ranks_(ranks),
      pipeline_(pipeline),
      takes_(takes),
      film_(film),
      frame_of_(std::move(frame_of)),
      missing_pictures_(pipeline.clerk.missing_from(film)) {
    for (std::size_t index = 0; index < missing_pictures_.size(); ++index)
        index_of_key_[film.pictures[missing_pictures_[index]].key] = index;
    if (missing_pictures_.empty()) return;
    draw_thread_ = std::thread([this] { run_capturing_failure([&] { draw_own_batches(); }); });
    message_thread_ = std::thread([this] { run_capturing_failure([&] { exchange_messages(); }); });
}

Coordinator::~Coordinator() {
    stop(true);
}

void Coordinator::finish() {
    stop(false);
    if (failure_) std::rethrow_exception(failure_);
}

void Coordinator::stop(bool abandon) {
    is_abandoned_ = abandon;
    {
        const std::scoped_lock lock(mutex_);
        is_finishing_ = true;
    }
    changed_.notify_all();
    for (std::thread* thread : {&draw_thread_, &message_thread_}) {
        if (thread->joinable()) thread->join();
    }
}

void Coordinator::run_capturing_failure(const std::function<void()>& work) {
    try {
        work();
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
        changed_.notify_all();
    }
}

Coordinator::Batch Coordinator::next_batch() {
    const std::scoped_lock lock(mutex_);
    const auto ranks = static_cast<std::size_t>(ranks_.count());
    // Towards the end the batches shrink, so that all finish together.
    const std::size_t size =
        std::clamp<std::size_t>((missing_pictures_.size() - assigned_) / (3 * ranks), 1, max_batch_size);
    Batch batch;
    while (!is_finishing_ && batch.size() < size && !refused_.empty())
        batch.push_back(refused_.extract(refused_.begin()).value());
    if (is_finishing_ || !batch.empty() || assigned_ > furthest_taken_ + max_batch_size * (2 * ranks + 4))
        return batch;
    while (batch.size() < size && assigned_ < missing_pictures_.size()) batch.push_back(assigned_++);
    return batch;
}

DrawJob Coordinator::job_for(const Batch& batch) const {
    DrawJob job;
    for (const std::size_t index : batch) {
        job.shots.push_back(shot_of(film_, missing_pictures_[index], frame_of_));
        job.keys.push_back(film_.pictures[missing_pictures_[index]].key);
    }
    return job;
}

void Coordinator::deliver(std::size_t index, std::string packed) {
    pipeline_.clerk.keep_packed(film_.pictures[missing_pictures_[index]].key, packed);
    const std::scoped_lock lock(mutex_);
    done_[index] = std::move(packed);
    changed_.notify_all();
}

std::optional<Image> Coordinator::take(const Digest& key) {
    std::unique_lock lock(mutex_);
    const auto found = index_of_key_.extract(key);
    if (!found) return std::nullopt;
    const std::size_t index = found.mapped();
    furthest_taken_ = std::max(furthest_taken_, index);
    changed_.notify_all();
    while (!done_.contains(index)) {
        if (failure_) std::rethrow_exception(failure_);
        check_interrupt();
        changed_.wait_for(lock, 50ms);
    }
    const std::string packed = std::move(done_[index]);
    // Drop earlier pictures too: they were in a segment that another process has encoded meanwhile.
    for (auto old = done_.begin(); old != done_.end() && old->first <= index; old = done_.erase(old))
        index_of_key_.erase(film_.pictures[missing_pictures_[old->first]].key);
    lock.unlock();
    return frameclerk::unpacked_image(packed);
}

void Coordinator::draw_own_batches() {
    FramePipeline local_pipeline(pipeline_.geometry, pipeline_.notices, "");
    while (true) {
        const Batch batch = next_batch();
        auto next = batch.begin();
        local_pipeline.draw_shots(job_for(batch).shots, [&](const Image& picture) {
            deliver(*next++, frameclerk::packed_image(picture));
            if (is_abandoned_) throw_interrupted();
        });
        std::unique_lock lock(mutex_);
        if (is_finishing_) return;
        if (batch.empty()) changed_.wait_for(lock, 20ms);
    }
}

void Coordinator::send_setup() {
    geometry::GeometryStore& store = pipeline_.geometry;
    WorkerSetup setup{
        build_identity(), std::filesystem::current_path(), {}, store.file_shapes->opened(), takes_.paths()};
    for (auto& [key, bytes] : store.indexes().memory_entries())
        setup.indexes.push_back({key, std::move(bytes)});
    const std::string message = to_bytes(WorkerRequest(std::move(setup)));
    for (int rank = 1; rank < ranks_.count(); ++rank) {
        ranks_.send(rank, message);
        pending_by_rank_[rank];
    }
}

void Coordinator::handle_reply(const Ranks::Message& message) {
    auto reply = from_bytes<WorkerReply>(message.bytes);
    if (reply.kind == WorkerReply::Kind::notice) return pipeline_.notices.emit_formatted(reply.bytes);
    Batch& pending = pending_by_rank_.at(message.sender);
    if (reply.kind == WorkerReply::Kind::picture) {
        OSCAR_ASSERT(!pending.empty(), "a rank sends only the pictures that it was asked for");
        deliver(pending.front(), std::move(reply.bytes));
        pending.erase(pending.begin());
        return;
    }
    pipeline_.notices.warn(Diagnostic("some ranks are left idle: " + reply.bytes)
                               .hint("all should see the same files under the same names"));
    const std::scoped_lock lock(mutex_);
    refused_.insert(pending.begin(), pending.end());
    pending_by_rank_.erase(message.sender);
    changed_.notify_all();
}

void Coordinator::exchange_messages() {
    send_setup();
    while (!is_abandoned_) {
        while (const std::optional<Ranks::Message> message = ranks_.receive()) handle_reply(*message);
        bool has_pending = false;
        for (auto& [rank, pending] : pending_by_rank_) {
            if (pending.empty()) {
                pending = next_batch();
                if (!pending.empty()) ranks_.send(rank, to_bytes(WorkerRequest(job_for(pending))));
            }
            has_pending = has_pending || !pending.empty();
        }
        if (const std::scoped_lock lock(mutex_); is_finishing_ && !has_pending) return;
        std::this_thread::sleep_for(1ms);
    }
}

}  // namespace oscar::engine
