#pragma once

#include <functional>

#include "app/command_line/command_line.hpp"
#include "app/common/terminal.hpp"
#include "engine/run.hpp"
#include "recorder/cut.hpp"
#include "engine/shooting/pipeline.hpp"

namespace oscar {

class DrawAhead;
class Ranks;

/// Turns a session's shots into pictures and files, as the command line says.
struct Filming {
    const CommandLine& line;
    Session& session;
    Console& console;
    /// It has stopped, and its frames are used.
    const DrawAhead* ahead = nullptr;
    Ranks* ranks = nullptr;  ///< The others of an MPI job.
    Digest script_hash;

    /// Writes the session's film, or each editor's, and says so. `path` is for a film whose recorders name no
    /// file; or, if it `is_chosen`, the only file that is written.
    FrameCounts write_films(const std::string& path, bool is_chosen) const;
    /// For another renderer: the film, or one frame of it.
    FrameCounts write_scene(const Cut& cut, const std::string& path,
                            std::optional<double> only_frame = {}) const;
    /// Those that the scenes' renderers name.
    void write_scene_files() const;
    FrameCounts write_picture(const Composition& frame, const std::string& path) const;
    FrameCounts write_sheet(const Cut& cut, const std::string& path) const;
    Image draw(const Shot& shot) const;
};

}  // namespace oscar
