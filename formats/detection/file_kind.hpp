#pragma once

// Tells what a file is, and refuses one that is given to the wrong reader. This is the one place that does
// so, for the command line, for includes and for each class.

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "formats/input/data_file.hpp"

namespace oscar {

/// The `reader` of a script, which is no class.
inline constexpr std::string_view script_reader = "script";

struct FileKind {
    /// By its content, or else by its name.
    static FileKind of(const DataFile& file);
    /// The same, but an empty file is an error.
    static FileKind of_filled(const DataFile& file);
    /// Of the first file that a path stands for, which may be a pattern or a folder. An error if that is
    /// empty or cannot be opened.
    static FileKind at(const std::string& path);
    /// The same, but nothing in place of an error.
    static std::optional<FileKind> if_readable(const std::string& path);
    /// By its first files, for one that is no OpenFOAM case.
    static FileKind of_folder(const std::string& path);

    /// Says what it is, and what to do with it, to one who has given it to `wrong_reader`, or to no class.
    Error refusal(const std::string& path, std::string_view wrong_reader = "") const;

    std::string what;         ///< As in "a Gmsh mesh". Empty if it is unknown.
    std::string_view reader;  ///< Its class, or `script_reader`. Empty if OSCAR does not read it.
    std::string way_out;      ///< Empty for data that OSCAR reads.
    /// Otherwise a script may still give it to another class, as it may give a table of poses to a TABLE.
    bool is_sure = true;
    /// A class that takes some files of this kind, though only from a script.
    std::string_view other_reader;
    /// The file or folder that was looked at. `of` leaves it empty.
    std::string told_from;
};

/// An error if the file is surely not for `reader`. A file that cannot be opened is left to that.
void refuse_other_kinds(const std::string& path, std::string_view reader);
/// The same for a stream, as far as what has come can tell.
void refuse_foreign_stream(const DataFile& stream);
/// Makes an error of `reader` say what the file is, if it seems to be for another.
void explain_by_kind(Error& error, const std::string& path, std::string_view reader);

/// Gives what `read` makes of a file for `reader`, with both of those round it.
auto read_as(std::string_view reader, const std::string& path, const auto& read) {
    refuse_other_kinds(path, reader);
    try {
        return read();
    } catch (Error& error) {
        explain_by_kind(error, path, reader);
        throw;
    }
}

}  // namespace oscar
