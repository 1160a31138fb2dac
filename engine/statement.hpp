#pragma once

// One piece of work for a Run. It is plain data that names no object, so that a run can replay it on new
// objects.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/source.hpp"
#include "parser/syntax.hpp"

namespace oscar::engine {

struct Statement {
    enum class Kind : std::uint8_t {
        script,       ///< All of `source`.
        statement,    ///< `node`, a statement of `source`.
        expression,   ///< `node`, for its value.
        scene_start,  ///< Starts the scene that Run::unstarted_scene finds for `scene`, if there is one.
    };

    static Statement script(std::shared_ptr<const Source> text) { return {.source = std::move(text)}; }
    static Statement start_of(std::string name) {
        return {.kind = Kind::scene_start, .scene = std::move(name)};
    }

    Kind kind = Kind::script;
    std::shared_ptr<const Source> source;
    parser::Node node;
    std::string scene;
    bool makes_scene = false;  ///< Whether a `scene_start` makes a plain scene if there is none to start.
    /// The objects of these names are retired first.
    std::vector<std::string> retired;
    /// In an interactive run, lets a new object take a name that is in use, which retires the old object.
    bool may_replace = false;
};

}  // namespace oscar::engine
