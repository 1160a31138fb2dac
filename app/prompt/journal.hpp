#pragma once

// The statements that the prompt has kept, in the order of the script that they make, which `.save` writes.

#include <map>

#include "app/common/entry.hpp"

namespace oscar {

class Journal {
public:
    /// As a script that is to be saved at `path`. The files that it names are seen from there.
    std::string as_script(const std::string& path) const;
    /// Whether it names a file by a computed name, which `as_script` cannot adjust.
    bool has_computed_file_name() const { return has_computed_file_name_; }
    void note_file(const Place& literal, const std::string& path);

    std::vector<Entry> entries;

private:
    struct FileMention {
        Place literal;
        std::string path;
    };

    std::string text_of(const Entry& entry, const std::string& folder) const;

    std::map<std::pair<const Source*, std::uint32_t>, FileMention> files_;
    bool has_computed_file_name_ = false;
};

}  // namespace oscar
