#pragma once

// The first 64 kB of a file, in the forms that format signatures are matched against. Of a stream it takes
// only what has already arrived.

#include <string>
#include <string_view>
#include <vector>

#include "formats/input/data_file.hpp"

namespace oscar::formats {

struct FileHead {
    explicit FileHead(const DataFile& file);

    /// Whether `text` contains any of the alternatives, which are separated by `|`.
    bool has(std::string_view alternatives) const;
    /// Whether the file's extension is in the list, where each is followed by a space. A file with no
    /// extension is matched by name: `/d3plot` matches `d3plot07`.
    bool has_extension(std::string_view extensions) const;

    std::string bytes;
    std::string extension;
    bool is_binary = false;
    /// A `^`, and then each non-blank line between line feeds, in lower case, with single spaces and none
    /// around `=`. For a container, its kind (`hdf5`, `netcdf`, `zip`) and then the names of its contents.
    std::string text;
    /// The first lines, each followed by `/`, with every word reduced to `i` (integer), `f` (other number) or
    /// `w` (anything else).
    std::string line_pattern;
    /// The shape of a NumPy array, or of the first array in an archive, without axes of length 1.
    std::vector<double> array_shape;
};

}  // namespace oscar::formats
