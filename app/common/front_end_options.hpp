#pragma once

// The choices that every front end which runs a script has in common. The command line fills them in, and a
// front end adds its own in a derived struct.

#include <string>

#include "director/director.hpp"
#include "engine/shooting/options.hpp"
#include "stage/production.hpp"

namespace oscar {

struct FrontEndOptions {
    std::string script;  ///< `-` is standard input.
    Director::Options options;
    Production::Overrides overrides;
    std::string cache_folder;  ///< Empty for none.
    int threads = 1;
    bool quiet = false;

    ShootingOptions for_shooting() const {
        return {.cache_folder = cache_folder,
                .source_path = script,
                .encoder_threads = threads,
                .is_safe = options.safe};
    }
};

}  // namespace oscar
