#include "engine/shooting/film_plan.hpp"

#include <algorithm>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/run_files.hpp"
#include "engine/shooting/frame_key.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/operations.hpp"
#include "recorder/overlay_painter.hpp"

namespace oscar {

namespace {

class FilmPlanner {
public:
    FilmPlanner(FilmRecord& film, FramePipeline& pipeline) : film_(film), pipeline_(pipeline) {}

    /// Adds the frame's pictures to the film, and returns a hash of everything that determines the finished
    /// frame. Returns nothing if a file that it uses is missing.
    std::optional<Digest> add(std::int64_t number, Composition frame) {
        // Whatever is not cleared here is in the hash, so a new field cannot be forgotten.
        more_ = {};
        is_known_ = true;
        for (Layer& layer : frame.layers) {
            for (Pane& pane : layer.panes) add(number, pane);
            add(layer.overlays);
        }
        add(frame.subtitles);
        return is_known_ ? std::optional(hash_of(frame, frame.subtitles, more_.bytes)) : std::nullopt;
    }

private:
    void add(std::int64_t number, Pane& pane) {
        pane.scene.reset();
        add(pane.overlays);
        if (pane.media) add_file(pane.media->path);
        more_(pane.shot.has_value());
        if (!pane.shot) return;
        note_choices(*pane.shot);
        View camera = pane.shot->camera;
        camera.identity = 0;
        FilmRecord::Picture picture{number};
        const std::string version = pipeline_.renderer_for(*pane.shot).version(*pane.shot);
        picture.key =
            frame_key(std::move(*pane.shot), pipeline_.geometry, version, &picture.traits, &film_.names);
        film_.pictures.push_back(picture);
        more_(picture.key, camera);
    }

    void add(std::vector<Overlay>& overlays) {
        for (Overlay& mark : overlays) {
            if (!fonts_) fonts_ = OSCAR_LATE("text", fonts_identity)();
            more_(*fonts_);
            mark.identity = 0;
            if (auto* picture = std::get_if<overlay::Picture>(&mark.content)) add_file(picture->path);
            const auto* plot = std::get_if<overlay::Plot>(&mark.content);
            if (plot == nullptr || !plot->chart) continue;
            const auto [known, is_new] = charts_.try_emplace(plot->chart);
            if (is_new)
                known->second = hash_of(plot->chart->series, plot->chart->x_is_time, plot->chart->categories);
            more_(known->second);
        }
    }

    /// Hashes the file's content and clears `path`, so that the name is not part of the key.
    void add_file(std::string& path) {
        const auto [known, is_new] = files_.try_emplace(std::exchange(path, ""));
        if (is_new) known->second = hash_of_file(known->first);
        is_known_ = is_known_ && known->second;
        more_(known->second);
    }

    std::optional<Digest> hash_of_file(const std::string& path) {
        constexpr std::uint64_t piece = 1 << 20;
        const std::optional<FileStamp> stamp = stamp_of(path);
        if (!stamp) return std::nullopt;
        rely_on(*stamp);
        KeyedStore& indexes = pipeline_.geometry.indexes();
        const Digest key = hash_of(std::string("file"), *stamp);
        if (const auto stored = indexes.find(key)) return from_bytes<Digest>(*stored);
        const bool is_settled = !is_too_fresh_to_trust(*stamp);
        const File file = File::open(path);
        Digest hash;
        for (std::uint64_t offset = 0; offset < stamp->size; offset += piece) {
            check_interrupt();
            hash = hash_of(hash, hash_bytes(file.read(offset, piece)));
        }
        if (is_settled && stamp->size > piece) indexes.keep(key, to_bytes(hash));
        return hash;
    }

    void note_choices(const Shot& shot) {
        FilmRecord::Choices& choices = film_.choices;
        if (choices.steps > 0) return;
        for (const Instance& instance : shot.instances) {
            const Recipe& recipe = instance.geometry;
            if (recipe.run() == nullptr) continue;
            choices.steps = std::max<std::uint64_t>(choices.steps,
                                                    pipeline_.geometry.steps_of(*recipe.run()).step_count());
            std::optional<ColorMap> map = instance.material.color_map;
            if (const auto* color = recipe.find_operation<ColorOp>(); map && color != nullptr)
                map = color->true_map(*map);
            if (map && (choices.colors.empty() || choices.colors.back().range != map->range))
                choices.colors.push_back({instance.name, map->range});
        }
        choices.position = shot.camera.position;
        choices.focal_point = shot.camera.focal_point;
    }

    FilmRecord& film_;
    FramePipeline& pipeline_;
    ArchiveWriter more_;
    bool is_known_ = true;
    std::optional<Digest> fonts_;
    std::map<std::shared_ptr<const Chart>, Digest> charts_;
    std::map<std::string, std::optional<Digest>> files_;
};

}  // namespace

std::vector<FilmRecord::Stretch> stretches_of(std::int64_t frames, double fps,
                                              const std::vector<std::int64_t>& cuts) {
    constexpr std::int64_t shortest = 12;
    const std::int64_t longest = std::max<std::int64_t>(std::llround(2 * fps), 2 * shortest);
    std::vector<FilmRecord::Stretch> stretches;
    for (std::int64_t first = 0; first < frames; first += stretches.back().count) {
        const auto cut = std::ranges::lower_bound(cuts, first + shortest);
        const std::int64_t rest = (cut != cuts.end() ? std::min(*cut, frames) : frames) - first;
        stretches.push_back({first, rest < longest + shortest ? rest : longest});
    }
    return stretches;
}

void plan_film(FilmRecord& film, FramePipeline& pipeline, const FrameOf& frame_of, const Recorder* recorder) {
    FilmPlanner planner(film, pipeline);
    for (FilmRecord::Stretch& stretch : film.stretches) {
        const std::optional<std::string> encoding =
            recorder != nullptr ? recorder->encoding(stretch.first) : std::nullopt;
        stretch.key = encoding ? std::optional(hash_of(build_identity(), *encoding)) : std::nullopt;
        for (std::int64_t number = stretch.first; number < stretch.first + stretch.count; ++number) {
            check_interrupt();
            const std::optional<Digest> frame = planner.add(number, frame_of(number));
            stretch.key = stretch.key && frame ? std::optional(hash_of(*stretch.key, *frame)) : std::nullopt;
        }
    }
}

}  // namespace oscar
