#pragma once

// A transfile and the models that it moves, as the command line names them: which part goes with which joint,
// the starter script, and the report.

#include <optional>

#include "formats/mechanisms/transfile.hpp"
#include "liaisons/intake/input_files.hpp"

namespace oscar::liaisons {

class LinkageFiles {
public:
    /// Nothing unless one of the files is a transfile. Throws if another is then no model.
    static std::optional<LinkageFiles> among(const InputFiles& inputs, Director& director);

    /// At a step that exists.
    formats::Inspection inspect(std::size_t step) const;
    std::string script() const;
    std::size_t steps() const { return motion_.times.size(); }

private:
    struct LinkagePart {
        std::string file;    ///< As a script names it. Empty for a stand-in.
        std::string object;  ///< Empty for a whole file.
        Bounds bounds;
        std::optional<int> joint;
        bool has_colors = false;
    };

    explicit LinkageFiles(Director& director) : director_(&director) {}

    void add_model(const std::string& path, const std::string& name, bool is_only_model);
    void assign_joints();
    std::string actor_statement(std::size_t index, const std::string& actor) const;

    Director* director_;
    std::string name_;  ///< The transfile's, as a script names it.
    formats::Transfile motion_;
    std::vector<LinkagePart> parts_;
    std::string up_;
};

}  // namespace oscar::liaisons
