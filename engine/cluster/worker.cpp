#include "engine/cluster/worker.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"
#include "engine/run.hpp"
#include "engine/shooting/frame_key.hpp"
#include "engine/shooting/pipeline.hpp"
#include "formats/library/data_library.hpp"
#include "formats/takes/take_file.hpp"

namespace oscar::engine {

RankWorker::RankWorker(Ranks& ranks)
    : ranks_(ranks), notices_([this](const std::string& text) { reply(WorkerReply::Kind::notice, text); }) {}

void RankWorker::serve(formats::DataLibrary& library) {
    FramePipeline pipeline(library.geometry, notices_, "");
    for (WorkerRequest request = next_request(); !std::holds_alternative<WorkerShutdown>(request);
         request = next_request()) {
        if (auto* setup = std::get_if<WorkerSetup>(&request)) pending_setup_ = std::move(*setup);
        if (const auto* job = std::get_if<DrawJob>(&request)) try_job(*job, library, pipeline);
    }
}

WorkerRequest RankWorker::next_request() {
    using namespace std::chrono_literals;
    for (std::chrono::microseconds pause = 200us;;
         pause = std::min<std::chrono::microseconds>(2 * pause, 5ms)) {
        check_interrupt();
        if (const std::optional<Ranks::Message> message = ranks_.receive())
            return from_bytes<WorkerRequest>(message->bytes);
        std::this_thread::sleep_for(pause);
    }
}

void RankWorker::reply(WorkerReply::Kind kind, std::string bytes) {
    const std::scoped_lock lock(mutex_);
    ranks_.send(0, to_bytes(WorkerReply{kind, std::move(bytes)}));
}

void RankWorker::set_up(WorkerSetup setup, formats::DataLibrary& library) {
    if (setup.build != build_identity())
        throw Error("it has another build of OSCAR or another kind of processor, so its pixels could differ");
    std::error_code failure;
    std::filesystem::current_path(setup.folder, failure);
    if (failure) notices_.note(Diagnostic("a rank cannot enter this folder").in_file(setup.folder));
    geometry::GeometryStore& store = library.geometry;
    KeyedStore::Entries indexes;
    for (WorkerSetup::Index& index : setup.indexes) indexes[index.key] = std::move(index.bytes);
    store.indexes().enable_memory_cache(std::move(indexes));
    for (const std::string& path : setup.takes) library.takes.add(std::make_shared<formats::TakeFile>(path));
    for (const geometry::OpenedFile& file : setup.files) {
        const std::string& path = file.path;
        if (path.starts_with(formats::stored_picture_prefix))
            store.file_shapes->add_picture(path, library.takes.find_containing(path)->bytes_of(path),
                                           file.kind == geometry::OpenedFile::Kind::panorama);
        else
            store.file_shapes->open_again(file);
    }
}

void RankWorker::draw(const DrawJob& job, FramePipeline& pipeline) {
    for (std::size_t i = 0; i < job.shots.size(); ++i) {
        const Shot& shot = job.shots[i];
        if (std::ranges::any_of(shot.instances, [](const Instance& one) {
                return one.geometry.run() != nullptr && one.geometry.run()->data.stream != 0;
            }))
            throw Error("only rank 0 has what has come through a pipe");
        if (frame_key(shot, pipeline.geometry, pipeline.renderer_for(shot).version(shot)) != job.keys[i])
            throw Error("it sees other data, or another renderer, than rank 0");
    }
    pipeline.draw_shots(job.shots, [&](const Image& picture) {
        if (has_changed_file()) throw Error("its data has changed during the run");
        reply(WorkerReply::Kind::picture, frameclerk::packed_image(picture));
    });
}

void RankWorker::try_job(const DrawJob& job, formats::DataLibrary& library, FramePipeline& pipeline) {
    try {
        if (pending_setup_) set_up(*std::exchange(pending_setup_, std::nullopt), library);
        draw(job, pipeline);
    } catch (const std::exception& failure) {
        check_interrupt();
        reply(WorkerReply::Kind::refusal, failure.what());
    }
}

}  // namespace oscar::engine
