#include "engine/cluster/worker.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <thread>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"
#include "engine/cluster/letters.hpp"
#include "engine/session.hpp"
#include "engine/shooting/pipeline.hpp"
#include "formats/takes/take_file.hpp"
#include "renderers/renderers.hpp"

namespace oscar {

namespace {

class Worker {
public:
    explicit Worker(Ranks& ranks) : ranks_(ranks) {}

    void work() {
        for (Order order = next_order(); !std::holds_alternative<Dismissal>(order); order = next_order()) {
            if (auto* briefing = std::get_if<Briefing>(&order)) briefing_ = std::move(*briefing);
            if (const auto* job = std::get_if<Job>(&order)) attempt(*job);
        }
    }

private:
    Order next_order() {
        using namespace std::chrono_literals;
        for (std::chrono::microseconds pause = 200us;;
             pause = std::min<std::chrono::microseconds>(2 * pause, 5ms)) {
            check_interrupt();
            if (const std::optional<Ranks::Letter> letter = ranks_.receive())
                return from_bytes<Order>(letter->bytes);
            std::this_thread::sleep_for(pause);
        }
    }

    void report(Report::Kind kind, std::string bytes) {
        const std::scoped_lock lock(mutex_);
        ranks_.send(0, to_bytes(Report{kind, std::move(bytes)}));
    }

    void take_in(Briefing briefing) {
        if (briefing.build != build_identity())
            throw Error(
                "it has another build of OSCAR or another kind of processor, so its pixels could differ");
        if (std::error_code failure; std::filesystem::current_path(briefing.folder, failure), failure)
            notices_.note(Diagnostic("a rank cannot enter this folder").in_file(briefing.folder));
        GeometryStore& store = session_.geometry;
        OpenTakes& takes = session_.library->takes;
        KeyedStore::Entries indexes;
        for (Briefing::Index& index : briefing.indexes) indexes[index.key] = std::move(index.bytes);
        store.indexes().remember(std::move(indexes));
        for (const std::string& path : briefing.takes) takes.add(std::make_shared<TakeFile>(path));
        for (const OpenedFile& file : briefing.files) {
            const std::string& path = file.path;
            if (path.starts_with(stored_picture_prefix))
                store.file_shapes->add_picture(path, takes.holding(path)->bytes_of(path),
                                               file.kind == OpenedFile::Kind::panorama);
            else
                store.file_shapes->open_again(file);
        }
    }

    void draw(const Job& job) {
        if (briefing_) take_in(*std::exchange(briefing_, std::nullopt));
        for (std::size_t i = 0; i < job.shots.size(); ++i) {
            const Shot& shot = job.shots[i];
            if (std::ranges::any_of(shot.instances, [](const Instance& one) {
                    return one.geometry.run() != nullptr && one.geometry.run()->data.stream != 0;
                }))
                throw Error("only rank 0 has what has come through a pipe");
            if (frame_key(shot, session_.geometry, pipeline_.renderer_for(shot).version(shot)) != job.keys[i])
                throw Error("it sees other data, or another renderer, than rank 0");
        }
        pipeline_.draw_each(job.shots, [&](const Image& picture) {
            if (has_changed_file()) throw Error("its data has changed during the run");
            report(Report::Kind::picture, packed_image(picture));
        });
    }

    void attempt(const Job& job) {
        try {
            draw(job);
        } catch (const std::exception& failure) {
            check_interrupt();
            report(Report::Kind::refusal, failure.what());
        }
    }

    Ranks& ranks_;
    std::mutex mutex_;
    std::ostringstream unprinted_;
    Output output_{unprinted_};
    Notices notices_{[this](const std::string& text) { report(Report::Kind::notice, text); }};
    Session session_{output_, notices_, {}, ""};
    FrameClerk no_clerk_{"", notices_};
    Pipeline pipeline_{session_.geometry, no_clerk_, notices_, make_renderer};
    std::optional<Briefing> briefing_;
};

}  // namespace

void work_for_rank_zero(Ranks& ranks) {
    const RunFiles files;
    Worker(ranks).work();
}

void dismiss_workers(Ranks& ranks) {
    for (int rank = 1; rank < ranks.count(); ++rank) ranks.send(rank, to_bytes(Order(Dismissal())));
}

}  // namespace oscar
