#pragma once

// Tells what a file is, and refuses one that is given to the wrong reader. This is the one place that does
// so, for the command line, for includes and for each class.

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "formats/input/data_file.hpp"

namespace oscar::formats {

/// The `reader` value for an OSCAR script, which is not read by any class.
inline constexpr std::string_view script_reader = "script";

struct FileKind {
    /// Identifies a file by its content or, failing that, by its name.
    static FileKind of(const DataFile& file);
    /// Like `of`, but throws for an empty file.
    static FileKind of_nonempty(const DataFile& file);
    /// Identifies the first file that a path, pattern or folder stands for. Throws if it is empty or
    /// unreadable.
    static FileKind at(const std::string& path);
    /// Like `at`, but returns nullopt instead of throwing.
    static std::optional<FileKind> if_readable(const std::string& path);
    /// Identifies a folder that is not an OpenFOAM case, by its first few files.
    static FileKind of_folder(const std::string& path);

    /// The error for a file given to `wrong_reader` (or to no class): what it is, and what to do with it.
    Error refusal(const std::string& path, std::string_view wrong_reader = "") const;

    bool is_transfile() const { return slot == "transfile"; }

    std::string what;         ///< As in "a Gmsh mesh". Empty if it is unknown.
    std::string_view reader;  ///< The class that reads it, or `script_reader`; empty if none does.
    std::string advice;       ///< What the user should do. Empty for data that OSCAR reads.
    /// If false, a script may give the file to another class, as it may give a table of poses to a TABLE.
    bool is_certain = true;
    /// A class that takes some files of this kind, though only from a script.
    std::string_view other_reader;
    std::string_view slot = "file";  ///< The reader's slot that takes the file.
    /// The file or folder that was looked at. `of` leaves it empty.
    std::string inspected_path;
};

/// Throws if the file is certainly not for `reader`. A file that cannot be opened is left to the reader.
void refuse_other_kinds(const std::string& path, std::string_view reader);
/// Throws if what has arrived of a stream is certainly in a format that OSCAR does not read.
void refuse_foreign_stream(const DataFile& stream);
/// Amends an error from `reader` to say what the file is, if it seems to be meant for another class.
void explain_by_kind(Error& error, const std::string& path, std::string_view reader);

/// Returns `read()`, after `refuse_other_kinds`, and passes any error through `explain_by_kind`.
auto read_as(std::string_view reader, const std::string& path, const auto& read) {
    refuse_other_kinds(path, reader);
    try {
        return read();
    } catch (Error& error) {
        explain_by_kind(error, path, reader);
        throw;
    }
}

}  // namespace oscar::formats
