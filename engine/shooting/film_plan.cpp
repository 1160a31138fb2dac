#include "engine/shooting/film_plan.hpp"

#include <algorithm>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/file_hash.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/progress.hpp"
#include "engine/shooting/frame_key.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/operations.hpp"
#include "recorder/overlay_painter.hpp"

namespace oscar::engine {

namespace {

class FilmPlanner {
public:
    FilmPlanner(frameclerk::FilmRecord& film, FramePipeline& pipeline) : film_(film), pipeline_(pipeline) {}

    /// Adds the frame's pictures to the film, and returns a hash of everything that determines the finished
    /// frame. Returns nothing if a file that it uses is missing.
    std::optional<Digest> add(std::int64_t number, Composition frame) {
        // Whatever is not cleared here is in the hash, so a new field cannot be forgotten.
        extra_hash_input_ = {};
        is_hashable_ = true;
        for (Layer& layer : frame.layers) {
            for (Pane& pane : layer.panes) add(number, pane);
            add(layer.overlays);
        }
        add(frame.subtitles);
        return is_hashable_ ? std::optional(hash_of(frame, frame.subtitles, extra_hash_input_.bytes))
                            : std::nullopt;
    }

private:
    void add(std::int64_t number, Pane& pane) {
        pane.scene.reset();
        add(pane.overlays);
        if (pane.media) add_file(pane.media->path);
        extra_hash_input_(pane.shot.has_value());
        if (!pane.shot) return;
        record_auto_fit(*pane.shot);
        Camera camera = pane.shot->camera;
        camera.identity = 0;
        frameclerk::FilmRecord::Picture picture{number};
        const std::string version = pipeline_.renderer_for(*pane.shot).version(*pane.shot);
        picture.key =
            frame_key(std::move(*pane.shot), pipeline_.geometry, version, &picture.fingerprint, &film_.names);
        film_.pictures.push_back(picture);
        extra_hash_input_(picture.key, camera);
    }

    void add(std::vector<Overlay>& overlays) {
        for (Overlay& item : overlays) {
            if (!fonts_hash_) fonts_hash_ = OSCAR_LATE("text", recorder::fonts_identity)();
            extra_hash_input_(*fonts_hash_);
            item.identity = 0;
            if (auto* picture = std::get_if<overlay::Picture>(&item.content)) add_file(picture->path);
            const auto* plot = std::get_if<overlay::Plot>(&item.content);
            if (plot == nullptr || !plot->chart) continue;
            const auto [known, is_new] = chart_hashes_.try_emplace(plot->chart);
            if (is_new)
                known->second = hash_of(plot->chart->series, plot->chart->x_is_time, plot->chart->categories);
            extra_hash_input_(known->second);
        }
    }

    /// Hashes the file's content and clears `path`, so that the name is not part of the key.
    void add_file(std::string& path) {
        const auto [known, is_new] = file_hashes_.try_emplace(std::exchange(path, ""));
        if (is_new) known->second = hash_of_file(known->first, pipeline_.geometry.indexes());
        is_hashable_ = is_hashable_ && known->second;
        extra_hash_input_(known->second);
    }

    void record_auto_fit(const Shot& shot) {
        frameclerk::FilmRecord::AutoFit& auto_fit = film_.auto_fit;
        if (auto_fit.steps > 0) return;
        for (const Instance& instance : shot.instances) {
            const Recipe& recipe = instance.geometry;
            if (recipe.run() == nullptr) continue;
            auto_fit.steps = std::max<std::uint64_t>(auto_fit.steps,
                                                     pipeline_.geometry.steps_of(*recipe.run()).step_count());
            std::optional<ColorMap> map = instance.material.color_map;
            if (const auto* color = recipe.find_operation<geometry::ColorOp>(); map && color != nullptr)
                map = color->true_map(*map);
            if (map && (auto_fit.colors.empty() || auto_fit.colors.back().range != map->range))
                auto_fit.colors.push_back({instance.name, map->range});
        }
        auto_fit.position = shot.camera.position;
        auto_fit.focal_point = shot.camera.focal_point;
    }

    frameclerk::FilmRecord& film_;
    FramePipeline& pipeline_;
    ArchiveWriter extra_hash_input_;
    bool is_hashable_ = true;
    std::optional<Digest> fonts_hash_;
    std::map<std::shared_ptr<const Chart>, Digest> chart_hashes_;
    std::map<std::string, std::optional<Digest>> file_hashes_;
};

}  // namespace

std::vector<frameclerk::FilmRecord::EncodedSegment> segments_of(std::int64_t frames, double fps,
                                                                const std::vector<std::int64_t>& cuts) {
    constexpr std::int64_t min_frames = 12;
    const std::int64_t target_frames = std::max<std::int64_t>(std::llround(2 * fps), 2 * min_frames);
    std::vector<frameclerk::FilmRecord::EncodedSegment> segments;
    for (std::int64_t first = 0; first < frames; first += segments.back().count) {
        const auto cut = std::ranges::lower_bound(cuts, first + min_frames);
        const std::int64_t remaining = (cut != cuts.end() ? std::min(*cut, frames) : frames) - first;
        segments.push_back({first, remaining < target_frames + min_frames ? remaining : target_frames});
    }
    return segments;
}

void plan_film(frameclerk::FilmRecord& film, FramePipeline& pipeline, const FrameOf& frame_of,
               const recorder::Recorder* recorder) {
    FilmPlanner planner(film, pipeline);
    // It hashes the steps that are shown, which may have to come from a slow disk.
    Progress progress(pipeline.notices, "planning the film", film.frames);
    for (frameclerk::FilmRecord::EncodedSegment& segment : film.segments) {
        const std::optional<std::string> encoding =
            recorder != nullptr ? recorder->segment_key(segment.first) : std::nullopt;
        segment.key = encoding ? std::optional(hash_of(build_identity(), *encoding)) : std::nullopt;
        for (std::int64_t number = segment.first; number < segment.first + segment.count; ++number) {
            check_interrupt();
            progress.advance();
            const std::optional<Digest> frame = planner.add(number, frame_of(number));
            segment.key = segment.key && frame ? std::optional(hash_of(*segment.key, *frame)) : std::nullopt;
        }
    }
}

}  // namespace oscar::engine
