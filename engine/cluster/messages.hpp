#pragma once

// What rank 0 and the workers send each other. A worker gets one setup, any number of jobs, and a shutdown.

#include <variant>

#include "base/hash.hpp"
#include "geometry/store/file_shapes.hpp"
#include "stage/shot.hpp"

namespace oscar::engine {

/// What a rank needs in order to find the data, without scanning it.
struct WorkerSetup {
    struct Index {
        Digest key;
        std::string bytes;

        void fields(auto& visit) { visit(key, bytes); }
    };

    Digest build;
    std::string folder;
    std::vector<Index> indexes;
    std::vector<geometry::OpenedFile> files;
    std::vector<std::string> takes;

    void fields(auto& visit) { visit(build, folder, indexes, files, takes); }
};

struct DrawJob {
    std::vector<Shot> shots;
    std::vector<Digest> keys;

    void fields(auto& visit) { visit(shots, keys); }
};

struct WorkerShutdown {
    void fields(auto& /*visit*/) {}
};

using WorkerRequest = std::variant<WorkerShutdown, WorkerSetup, DrawJob>;

/// A job's pictures come in order, unless a refusal ends it.
struct WorkerReply {
    enum class Kind : std::uint8_t { picture, notice, refusal };

    Kind kind{};
    std::string bytes;

    void fields(auto& visit) { visit(kind, bytes); }
};

}  // namespace oscar::engine
