#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "stage/geometry/geometry.hpp"

namespace oscar {

/// A file as readers see it. Text in UTF-16 has been converted, and offsets count the converted bytes.
class DataFile {
public:
    DataFile(std::string file_path, bool is_text);

    std::string read(std::uint64_t offset, std::uint64_t length) const;
    std::string read_all() const { return read(0, size); }

    std::string path;
    std::uint64_t size = 0;

private:
    std::optional<std::string> converted_;
};

/// The bytes of a file that hold one step, or one part of it.
struct Extent {
    std::string path;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    std::uint64_t first_line = 0;  ///< 0 where lines mean nothing.
    Digest hash;                   ///< Readers leave this to the DataSource.

    static Extent whole(const DataFile& file) { return {.path = file.path, .length = file.size}; }
    Location location() const { return {.file = path, .line = first_line}; }
    void fields(auto& visit) { visit(path, offset, length, first_line, hash); }
};

struct Step {
    double time = 0;
    std::vector<Extent> parts;

    /// Of its bytes alone.
    Digest key() const;
    void fields(auto& visit) { visit(time, parts); }
};

/// Something about a file that the user must know, told again whenever the file is opened.
struct Remark {
    std::string text;
    std::string file;
    std::uint64_t line = 0;

    void fields(auto& visit) { visit(text, file, line); }
};

struct Scan {
    std::vector<Step> steps;      ///< In the order of the file.
    std::vector<Remark> remarks;  ///< With one about another file, the scan is repeated in every run.
};

/// The names of the fields to read; all of them if there is no list.
using WantedFields = std::optional<std::vector<std::string>>;
bool is_wanted(const WantedFields& wanted, std::string_view name);

/// A reader. It knows nothing of scripts, keeps no state, and is called from any thread.
struct Format {
    const char* name;
    bool is_text;
    /// Finds the steps, parsing as little as it can.
    Scan (*scan)(const DataFile& file);
    Geometry (*read)(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
};

}  // namespace oscar
