#pragma once

// The choices that every front end which runs a script has in common. The command line fills them in, and a
// front end adds its own in a derived struct.

#include <string>

#include "engine/run.hpp"
#include "engine/shooting/options.hpp"

namespace oscar::app {

struct FrontEndOptions {
    std::string script;  ///< `-` is standard input.
    Director::Options options;
    FilmOverrides overrides;
    std::string cache_folder;  ///< Empty for none.
    int threads = 1;
    bool quiet = false;

    engine::RunOptions run_options(ShotPolicy shots) const {
        return {.script = options, .film = {overrides, shots}, .cache_folder = cache_folder};
    }

    engine::ShootingOptions for_shooting() const {
        return {.cache_folder = cache_folder,
                .source_path = script,
                .encoder_threads = threads,
                .is_safe = options.safe};
    }
};

}  // namespace oscar::app
