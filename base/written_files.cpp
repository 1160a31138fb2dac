#include "base/written_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/notices.hpp"
#include "base/run_files.hpp"

namespace oscar::inline base {

namespace {

namespace fs = std::filesystem;

/// A chunk of a PNG and a box of an MP4 both begin with their length, high byte first, and their type.
struct FileChunk {
    FileChunk(const File& file, std::uint64_t offset) : type(file.read(offset + 4, 4)) {
        for (const unsigned char byte : file.read(offset, 4)) length = length * 256 + byte;
    }

    std::string type;
    std::uint64_t length = 0;
};

std::string bytes_before(const File& file, std::uint64_t end, std::uint64_t max_bytes) {
    return file.read(end - std::min(end, max_bytes), std::min(end, max_bytes));
}

bool is_marked_png(const File& file) {
    using namespace std::string_view_literals;
    constexpr std::uint64_t end_of_header = 33;
    constexpr std::uint64_t framing = 12;
    constexpr std::string_view software = "iTXtSoftware\0\0\0\0\0OSCAR "sv;
    const FileChunk title(file, end_of_header);
    return title.type == "iTXt" &&
           file.read(end_of_header + title.length + framing + 4, software.size()) == software;
}

bool is_marked_mp4(const File& file) {
    const std::uint64_t start = FileChunk(file, 0).length;
    const FileChunk index(file, start);
    if (index.type != "moov") return false;
    // A program that rewrites the film keeps its comment, and adds its own name as the tool.
    const std::string tags = bytes_before(file, start + index.length, 1024);
    return tags.find("OSCAR ", tags.rfind("\251cmt")) != std::string::npos &&
           tags.find("\251too") == std::string::npos;
}

bool is_users_file(const std::string& path, const NumberedFiles::OriginTest& is_oscars) {
    std::error_code missing;
    return fs::is_regular_file(path, missing) && fs::file_size(path, missing) > 0 && !is_oscars(path);
}

}  // namespace

bool has_oscars_mark(const std::string& path) {
    const UntrackedReads untracked;
    try {
        const File file = File::open(path);
        if (file.read(1, 3) == "PNG") return is_marked_png(file);
        if (file.read(4, 4) == "ftyp") return is_marked_mp4(file);
        return bytes_before(file, file.size(), 32).find(scene_file_mark) != std::string::npos;
    } catch (const Error&) {
        return false;
    }
}

std::string unused_output_name(const std::string& default_name, Notices& notices) {
    const std::size_t dot = default_name.rfind('.');
    std::string name = default_name;
    for (int number = 2; is_input(name) || is_users_file(name, has_oscars_mark); ++number)
        name = fmt::format("{}-{}{}", default_name.substr(0, dot), number, default_name.substr(dot));
    if (name != default_name)
        notices.warn(Diagnostic(fmt::format("{}, so it stays, and the output is {}",
                                            is_input(default_name) ? "the film is made from this file"
                                                                   : "OSCAR did not write this file",
                                            name))
                         .in_file(default_name)
                         .hint("-o chooses a name"));
    return name;
}

NumberedFiles::NumberedFiles(const std::string& pattern, std::size_t count, const char* what,
                             OriginTest is_oscars)
    : pattern_(pattern), count_(count), is_oscars_(std::move(is_oscars)) {
    for (std::size_t frame = 0; frame < count; ++frame) {
        check_interrupt();
        const std::string path = name(frame);
        claim_output(path, what);
        if (!pattern_.is_numbered()) return;
        if (is_users_file(path, is_oscars_))
            throw Error(fmt::format("OSCAR did not write this file, and frame {} would replace it", frame))
                .in_file(path)
                .hint("choose another name or a folder of its own, or move the file away");
        std::error_code missing;
        if (const Time time = fs::last_write_time(path, missing); !missing) replaced_times_.insert(time);
    }
}

void NumberedFiles::publish(AtomicFile& file) const {
    std::error_code ignored;
    if (pattern_.is_numbered()) fs::last_write_time(file.draft_path(), time_, ignored);
    file.publish();
}

void NumberedFiles::remove_stale() const {
    std::error_code failure;
    for (std::size_t frame = count_; pattern_.is_numbered() && fs::exists(name(frame), failure); ++frame) {
        const std::string path = name(frame);
        if (fs::is_symlink(path, failure) || !replaced_times_.contains(fs::last_write_time(path, failure)) ||
            !is_oscars_(path) || is_input(path))
            continue;
        note_output(path);  // or `--watch` would take its going for a change
        if (fs::remove(path, failure); failure)
            throw Error("cannot remove this frame of an earlier film: " + failure.message()).in_file(path);
    }
}

void warn_of_next_number(const std::string& pattern, std::size_t count, Notices& notices) {
    const NamePattern names(pattern);
    if (std::error_code missing; names.is_numbered() && fs::exists(names.name(count), missing))
        notices.warn(Diagnostic("this file is no frame of the film, though it has the next number")
                         .in_file(names.name(count))
                         .hint("only the untouched frames of the film that was replaced are removed"));
}

}  // namespace oscar::inline base
