#pragma once

// Opens, reads and writes files, and detects changes to them by their stamps.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace oscar::inline base {

/// An open file. Reads name their offset, so any number of threads can share one.
class File {
public:
    /// Opens a file for reading. An error has no location: the caller knows who asked for the file.
    static File open(const std::string& path);
    /// Empties or makes a file, for writing.
    static File create(const std::string& path);
    /// A nameless file in the temporary folder, gone when it is closed.
    static File scratch();

    File(File&& other) noexcept;
    File& operator=(File&&) = delete;
    ~File();

    std::uint64_t size() const;
    /// Gives fewer than `length` bytes only at the end of the file.
    std::string read(std::uint64_t offset, std::uint64_t length) const;
    /// Like `read`, but many bytes are mapped and not copied.
    Bytes map(std::uint64_t offset, std::uint64_t length) const;
    void append(std::string_view bytes);
    /// Returns once the bytes are on the disk.
    void flush() const;

private:
    File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

    int descriptor_;
    std::string path_;
};

/// A name template for `mkstemp` or `mkdtemp`: in TMPDIR, or in /tmp if that is not a folder.
std::string temporary_pattern();

std::string read_file(const std::string& path);
/// The path, or that of a file whose name differs from it only in letter case. Empty if there is neither.
std::string find_file_ignoring_case(const std::string& path);

/// What the file system knows of a file's version. `touch -r` cannot forge the change time.
struct FileStamp {
    std::string path;
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::int64_t modified_ns = 0;
    std::int64_t changed_ns = 0;

    bool operator==(const FileStamp&) const = default;
    void fields(auto& visit) { visit(path, inode, size, modified_ns, changed_ns); }
};

std::optional<FileStamp> stamp_of(const std::string& path);
/// Whether the file changed so recently that a further change could leave its stamp the same.
bool is_too_fresh_to_trust(const FileStamp& stamp);

}  // namespace oscar::inline base
