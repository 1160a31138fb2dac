#pragma once

// The parts of a starter script: the generated script that makes a first film of some data.

#include <span>
#include <string>
#include <vector>

namespace oscar::classes {
class Liaison;
}

namespace oscar::liaisons {

struct Starter {
    std::string name;                   ///< The name of the object that reads the data.
    std::string settings;               ///< Slot settings for the reader, after its `file=`.
    std::string up;                     ///< The scene's up axis. Empty for y.
    std::vector<std::string> comments;  ///< Comment lines above the reader.
    std::vector<std::string> lines;     ///< Statements and comments after the reader.
    std::vector<std::string> cues;
    std::string scene_settings;

    /// Lists the fields in a comment. `uses` says which slots take their names.
    void add_field_list_comment(const std::vector<std::string>& names, const std::string& uses);
    /// Adds a clock and a PLAY at a pace that suits the data. Returns false if the data has only one step.
    bool play(const classes::Liaison& data, const std::string& time_unit);
    bool play(std::span<const double> times, bool is_stream, const std::string& time_unit);
    /// Adds an ORBIT that shows all sides.
    void add_orbit();

    /// The script's text. `source` declares the reader, as in `PARTICLES new: atoms file= "run.xyz"`.
    std::string script(const std::string& source) const;
};

}  // namespace oscar::liaisons
