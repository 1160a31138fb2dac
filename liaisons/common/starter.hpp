#pragma once

#include <string>
#include <vector>

namespace oscar {

class Liaison;

/// The parts of the script that makes a first film of some data.
struct Starter {
    std::string name;                  ///< Of the object that reads the data.
    std::string settings;              ///< For that object, after its `file=`.
    std::string up;                    ///< Unless it is y.
    std::vector<std::string> remarks;  ///< Comments above that object.
    std::vector<std::string> lines;    ///< Statements and comments after it.
    std::vector<std::string> cues;
    std::string scene_settings;

    /// Lists the fields in a remark. `uses` says what takes their names.
    void remark_on_fields(const std::vector<std::string>& names, const std::string& uses);
    /// Adds a clock and a PLAY at a pace that suits the data. False if it has one step only.
    bool play(const Liaison& data, const std::string& time_unit);
    /// Adds an ORBIT that shows all sides.
    void turn_all_round();

    /// `source` is as in `PARTICLES new: atoms file= "run.xyz"`.
    std::string script(const std::string& source) const;
};

}  // namespace oscar
