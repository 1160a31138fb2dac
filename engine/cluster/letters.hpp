#pragma once

#include <variant>

#include "base/hash.hpp"
#include "geometry/store/file_shapes.hpp"
#include "stage/shot.hpp"

// What rank 0 and the others tell each other.

namespace oscar {

/// What a rank needs in order to find the data, without scanning it.
struct Briefing {
    struct Index {
        Digest key;
        std::string bytes;

        void fields(auto& visit) { visit(key, bytes); }
    };

    Digest build;
    std::string folder;
    std::vector<Index> indexes;
    std::vector<OpenedFile> files;
    std::vector<std::string> takes;

    void fields(auto& visit) { visit(build, folder, indexes, files, takes); }
};

struct Job {
    std::vector<Shot> shots;
    std::vector<Digest> keys;

    void fields(auto& visit) { visit(shots, keys); }
};

struct Dismissal {
    void fields(auto& /*visit*/) {}
};

using Order = std::variant<Dismissal, Briefing, Job>;

/// A job's pictures come in order, unless a refusal ends it.
struct Report {
    enum class Kind : std::uint8_t { picture, notice, refusal };

    Kind kind{};
    std::string bytes;

    void fields(auto& visit) { visit(kind, bytes); }
};

}  // namespace oscar
