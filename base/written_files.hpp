#pragma once

// Tells OSCAR's outputs from the user's own files, so that the user's are not overwritten.

#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "base/atomic_file.hpp"
#include "base/name_pattern.hpp"

namespace oscar::inline base {

class Notices;

/// What a comment at the end of a scene file says.
inline constexpr std::string_view scene_file_mark = "Written by OSCAR.";

/// Whether it is a PNG, an MP4 or a scene file with OSCAR's name just where OSCAR puts it.
bool has_oscars_mark(const std::string& path);

/// The name for an output that the user has not named: `default_name`, or `film-2.mp4` and so on if that
/// would replace an input or a user's file.
std::string unused_output_name(const std::string& default_name, Notices& notices);

/// The files of one film, a file for each frame. They all get one modification time, which shows later runs
/// that they belong together and have not been edited.
class NumberedFiles {
public:
    /// Tells whether OSCAR wrote a file.
    using OriginTest = std::function<bool(const std::string& path)>;

    /// Claims the names. It is an error if a number leads to a file that OSCAR did not write.
    NumberedFiles(const std::string& pattern, std::size_t count, const char* what,
                  OriginTest is_oscars = has_oscars_mark);

    std::string name(std::size_t frame) const { return pattern_.name(frame); }
    void publish(AtomicFile& file) const;
    /// Removes the surplus frames of a longer film that this one has replaced.
    void remove_stale() const;

private:
    using Time = std::filesystem::file_time_type;

    NamePattern pattern_;
    std::size_t count_;
    OriginTest is_oscars_;
    Time time_ = Time::clock::now();
    std::set<Time> replaced_times_;
};

/// Warns if the file after the last frame exists, since a player would run on into it.
void warn_of_next_number(const std::string& pattern, std::size_t count, Notices& notices);

}  // namespace oscar::inline base
