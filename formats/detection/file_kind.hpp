#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "formats/input/data_file.hpp"

namespace oscar {

/// What a file is. This is the one place that tells, for the command line, for includes and for each class.
struct FileKind {
    /// By its content, or else by its name.
    static FileKind of(const DataFile& file);
    /// By its first files, for one that is no OpenFOAM case.
    static FileKind of_folder(const std::string& path);

    /// Says what it is, and what to do with it, to one who has given it to `wrong_reader`, or to no class.
    Error refusal(const std::string& path, std::string_view wrong_reader = "") const;

    std::string what;         ///< As in "a Gmsh mesh". Empty if it is unknown.
    std::string_view reader;  ///< Its class, or `script_reader`. Empty if OSCAR does not read it.
    std::string way_out;      ///< Empty for data that OSCAR reads.
    /// Otherwise a script may still give it to another class, as it may give a table of poses to a TABLE.
    bool is_sure = true;
};

/// Whether it is to be run. So is one that cannot be opened, unless it has the name of compressed data.
bool is_script_file(const std::string& path);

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
