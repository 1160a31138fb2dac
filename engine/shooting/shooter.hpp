#pragma once

// Writes the films, stills and contact sheets of a run that has ended. It needs only the run's plain results
// and its geometry store, and none of the script's objects. For images in memory, use a `FramePipeline`.

#include <map>
#include <optional>
#include <span>

#include "engine/shooting/draw_ahead.hpp"
#include "engine/shooting/options.hpp"
#include "engine/shooting/pipeline.hpp"
#include "engine/shooting/render_farm.hpp"
#include "recorder/cut.hpp"

namespace oscar::engine {

/// Hashes a script's text with the values that were given to its variables from outside.
Digest script_hash_of(const std::string& text, const std::map<std::string, std::string>& definitions);

class Shooter {
public:
    Shooter(ShootingOptions options, geometry::GeometryStore& geometry, Notices& notices,
            ShootingObserver& observer);

    /// Writes each editor's film or, with no editor, the reels one after another to the files of the script's
    /// `recorders`. It also exports the scenes whose renderers name a file. There must be a reel or an edit.
    FrameCounts write_films(const FilmResults& results, const std::vector<FilmFile>& recorders,
                            const Destination& destination) const;
    /// Writes a picture or a scene file of one moment, which the cut must contain.
    FrameCounts write_still(const recorder::Cut& cut, double seconds, const Destination& destination) const;
    FrameCounts write_sheet(const recorder::Cut& cut, const Destination& destination) const;
    FrameCounts write_picture(const Composition& frame, const std::string& path) const;

    /// Pictures that were drawn while the script ran. They are reused, but counted as rendered.
    std::optional<HeadStart> head_start;
    /// Helps to draw films, unless it is null.
    RenderFarm* farm = nullptr;

private:
    std::vector<FilmFile> files_to_write(std::vector<FilmFile> files, const Destination& destination) const;
    std::string path_of_still(const Destination& destination) const;
    FrameCounts write_film(recorder::Cut cut, const std::vector<FilmFile>& files) const;
    FrameCounts export_scene(const recorder::Cut& cut, const std::string& path,
                             std::optional<double> only_frame = {}) const;
    void export_named_scenes(std::span<const Reel> reels) const;

    /// Has `draw` fill the files, and tells the observer. `format` is what their recordings have in common.
    FrameCounts write(recorder::Recording format, const std::vector<FilmFile>& files,
                      const std::function<FrameCounts(recorder::Recorder*)>& draw) const;
    /// Calls `work` with a new pipeline, which reports progress if `frames` is more than 1.
    FrameCounts with_pipeline(std::int64_t frames,
                              const std::function<FrameCounts(FramePipeline&)>& work) const;
    FrameCounts record_picture(const Composition& frame, recorder::Recorder& recorder) const;

    ShootingOptions options_;
    geometry::GeometryStore& geometry_;
    Notices& notices_;
    ShootingObserver& observer_;
};

}  // namespace oscar::engine
