#pragma once

// Signatures of formats that OSCAR does not read as data, each with advice on how to convert such a file.

#include <cstdint>
#include <string_view>

#include "formats/detection/file_head.hpp"

namespace oscar::formats {

/// How to recognise a format. Every condition that is set must hold.
struct FormatSignature {
    std::string_view magic;
    std::size_t offset = 0;              ///< The byte offset of `magic`.
    std::string_view has;                ///< Alternatives for `FileHead::has`.
    std::string_view also_has;           ///< A second set of alternatives, which must match too.
    const char* line_pattern = nullptr;  ///< An `fnmatch` pattern for the start of `FileHead::line_pattern`.
    std::string_view extensions;
    bool (*test)(const FileHead&) = nullptr;
};

/// A format that OSCAR does not read as data.
struct ForeignFormat {
    const char* what;
    const char* advice;  ///< `FILE` stands for the file's name.
    FormatSignature signature;
    /// The class that shows such a file, if it is a picture or the like.
    std::string_view reader;
};

/// How strong a signature is, which decides what it overrides.
enum class Evidence : std::uint8_t {
    certain,         ///< Overrides any extension.
    weak,            ///< Overrides detection as a table, but not the extension of a supported format.
    extension_only,  ///< Counts only if nothing else matches.
};

/// The first format of that strength whose signature matches, or null.
const ForeignFormat* find_foreign_format(const FileHead& head, Evidence evidence);

}  // namespace oscar::formats
