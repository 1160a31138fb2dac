#pragma once

#include "app/command_line.hpp"
#include "app/console.hpp"
#include "app/session.hpp"
#include "recorder/pipeline.hpp"

namespace oscar {

class DrawAhead;

/// Turns a session's shots into pictures and files, as the command line says.
struct Filming {
    const CommandLine& line;
    Session& session;
    Console& console;
    /// It has stopped, and its frames are used.
    const DrawAhead* ahead = nullptr;

    /// Writes the film of the session's scenes, of which there is at least one, and says so.
    FrameCounts write_film(const std::string& path) const;
    FrameCounts write_picture(const Shot& shot, const std::string& path) const;
    Image draw(const Shot& shot) const;
};

}  // namespace oscar
