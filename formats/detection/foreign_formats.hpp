#pragma once

#include <cstdint>
#include <string_view>

#include "formats/detection/file_head.hpp"

namespace oscar {

/// What a file of some format shows. All that is given must hold.
struct FormatSign {
    std::string_view magic;
    std::size_t offset = 0;       ///< Of `magic`.
    std::string_view has;         ///< As for `FileHead::has`,
    std::string_view also;        ///< as is this.
    const char* shape = nullptr;  ///< A pattern for `fnmatch`, which the start of `FileHead::shape` fits.
    std::string_view names;
    bool (*test)(const FileHead&) = nullptr;
};

/// A format that OSCAR does not read as data.
struct ForeignFormat {
    const char* what;
    const char* way_out;  ///< `FILE` stands for the file's name.
    FormatSign sign;
    /// The class that shows such a file, if it is a picture or the like.
    std::string_view reader;
};

/// How much a sign proves, and so what it wins over.
enum class Proof : std::uint8_t {
    sure,   ///< It wins over any name.
    loose,  ///< It wins over being a table, but not over the name of a format that is read.
    name,   ///< It counts only if nothing else does.
};

/// Null if there is none.
const ForeignFormat* find_foreign_format(const FileHead& head, Proof proof);

}  // namespace oscar
