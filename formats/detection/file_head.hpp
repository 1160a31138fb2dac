#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/input/data_file.hpp"

namespace oscar {

/// The start of a file, in the forms that the signs of formats are looked for in. It waits for no more of a
/// stream than has come.
struct FileHead {
    explicit FileHead(const DataFile& file);

    /// Whether `text` holds one of these, which `|` parts.
    bool has(std::string_view alternatives) const;
    /// Whether its extension is among these, which have a space after each. With no extension, its name
    /// counts, as `/d3plot` does for `d3plot07`.
    bool is_named(std::string_view extensions) const;

    std::string bytes;
    std::string extension;
    bool is_binary = false;
    /// A `^`, and then each line that is not blank, between line feeds. They are in lower case, with single
    /// spaces, and none round a `=`. A container has its own name instead (`hdf5`, `netcdf`, `zip`), and then
    /// the names of what it holds.
    std::string text;
    /// The first lines, with a `/` after each. Each word is an `i` for an integer, `f` for another number, or
    /// else `w`.
    std::string shape;
    /// Of a NumPy array, or of the first in an archive, without those of length 1.
    std::vector<double> axes;
};

}  // namespace oscar
