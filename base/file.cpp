#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <utility>

#include "base/error.hpp"
#include "base/linux/descriptors.hpp"
#include "base/linux/mapping.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"

namespace oscar::inline base {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;

std::string similar_file_hint(const std::filesystem::path& missing) {
    std::vector<std::string> names;
    std::error_code ignored;
    const std::filesystem::path folder = missing.has_parent_path() ? missing.parent_path() : ".";
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        names.push_back(entry.path().filename());
    }
    return did_you_mean(missing.filename().string(), names);
}

}  // namespace

File File::open(const std::string& path) {
    note_input(path);
    // Without O_NONBLOCK, opening a named pipe would hang.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        const bool missing = errno == ENOENT;
        Error error = system_error(fmt::format("cannot open `{}`", path));
        if (!missing) throw std::move(error);
        throw missing_file_error(std::move(error.message), path).hint(similar_file_hint(path));
    }
    File file(descriptor, path);
    struct stat status{};
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        throw Error(fmt::format("cannot read `{}`: it is {}", path,
                                S_ISDIR(status.st_mode) ? "a folder" : "not a regular file"));
    }
    return file;
}

File File::create(const std::string& path) {
    check_output(path);
    allow_rewrite(path);
    note_output(path);
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) throw system_error("cannot write here").in_file(path);
    return {descriptor, path};
}

std::string temporary_pattern() {
    std::error_code missing;
    const std::filesystem::path folder = std::filesystem::temp_directory_path(missing);
    return (missing ? "/tmp" : folder) / "oscar-XXXXXX";
}

File File::scratch() {
    std::string path = temporary_pattern();
    const int descriptor = open_unique_file(path);
    if (descriptor < 0) {
        throw system_error("cannot make a temporary file").in_file(path).hint("set TMPDIR to another folder");
    }
    unlink(path.c_str());
    return {descriptor, path};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File::~File() {
    if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t File::size() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0) throw system_error("cannot read").in_file(path_);
    return status.st_size;
}

std::string File::read(std::uint64_t offset, std::uint64_t length) const {
    std::string bytes(length, '\0');
    std::size_t done = 0;
    while (done < length) {
        const ssize_t count =
            pread(descriptor_, &bytes[done], length - done, static_cast<off_t>(offset + done));
        if (count == 0) break;
        if (count < 0 && errno != EINTR) throw system_error("cannot read").in_file(path_);
        if (count > 0) done += count;
    }
    bytes.resize(done);
    return bytes;
}

Bytes File::map(std::uint64_t offset, std::uint64_t length) const {
    constexpr std::uint64_t min_mapped = 1 << 18;
    if (length >= min_mapped && offset + length <= size()) {
        if (const auto mapped = map_file(descriptor_, offset, length))
            return {{mapped.get(), length}, mapped};
    }
    return Bytes::of(read(offset, length));
}

void File::append(std::string_view bytes) {  // NOLINT(readability-make-member-function-const): it writes
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) throw system_error("cannot write").in_file(path_);
        if (count > 0) bytes.remove_prefix(count);
    }
}

void File::flush() const {
    if (fsync(descriptor_) != 0 && errno != EINVAL) throw system_error("cannot write").in_file(path_);
}

std::string read_file(const std::string& path) {
    const File file = File::open(path);
    return file.read(0, file.size());
}

std::string find_file_ignoring_case(const std::string& path) {
    namespace fs = std::filesystem;
    const fs::path wanted(path);
    std::error_code ignored;
    if (fs::is_regular_file(wanted, ignored)) return path;
    std::string found;
    for (const fs::directory_entry& entry :
         fs::directory_iterator(wanted.has_parent_path() ? wanted.parent_path() : ".", ignored)) {
        if (lower_case(entry.path().filename().string()) == lower_case(wanted.filename().string()) &&
            entry.is_regular_file(ignored))
            found = std::max(found, entry.path().string());
    }
    return found;
}

std::optional<FileStamp> stamp_of(const std::string& path) {
    note_input(path);
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return FileStamp{.path = path,
                     .inode = status.st_ino,
                     .size = static_cast<std::uint64_t>(status.st_size),
                     .modified_ns = status.st_mtim.tv_sec * second_ns + status.st_mtim.tv_nsec,
                     .changed_ns = status.st_ctim.tv_sec * second_ns + status.st_ctim.tv_nsec};
}

bool is_too_fresh_to_trust(const FileStamp& stamp) {
    // Linux stamps files by a clock that ticks every 10 ms at worst; some file systems keep whole seconds.
    const std::int64_t resolution_ns = stamp.changed_ns % second_ns == 0 ? 2 * second_ns : second_ns / 50;
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    return now.count() - stamp.changed_ns < resolution_ns;
}

}  // namespace oscar::inline base
