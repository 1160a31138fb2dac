#pragma once

// The transcript: the statements that the prompt has kept, in script order. `.save` writes it.

#include <map>

#include "app/common/entry.hpp"

namespace oscar::app {

class Transcript {
public:
    /// The text of a script to be saved at `path`, with file names made relative to that folder.
    std::string as_script(const std::string& path) const;
    /// Whether a statement computes a file name, which `as_script` cannot adjust.
    bool has_computed_file_name() const { return has_computed_file_name_; }
    void note_file(const SourceSpan& literal, const std::string& path);

    std::vector<Entry> entries;

private:
    struct FileMention {
        SourceSpan literal;
        std::string path;
    };

    std::string text_of(const Entry& entry, const std::string& folder) const;

    std::map<std::pair<const Source*, std::uint32_t>, FileMention> files_;
    bool has_computed_file_name_ = false;
};

}  // namespace oscar::app
