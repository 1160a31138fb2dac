#pragma once

// The interface between a file format and DataSource. A Format's Scanner finds the byte ranges (extents) of
// each step without parsing them. DataSource caches that index, and later hands one extent's bytes
// at a time to Format::read, on any thread.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cache.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "formats/input/data_file.hpp"
#include "geometry/store/data_provider.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::formats {

/// A byte range of another file that a step depends on. The reader opens that file itself.
struct Companion {
    std::string path;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    std::string role;  ///< What the file is to the reader, in the format's own encoding.
    Digest hash;       ///< Hash of the byte range only. It is filled in before a reader gets it.
    /// If set, it holds only this field, so it is hashed and may be read only when that is wanted.
    std::string field;
    /// Whether the range is of the file as it is stored, so that neither its length nor its hash needs
    /// unpacking.
    bool is_as_stored = false;

    static Companion whole(const DataFile& file, std::string role = "") {
        return {file.path, 0, file.size(), std::move(role)};
    }
    void fields(auto& visit) { visit(path, offset, length, role, hash, field, is_as_stored); }
};

/// The bytes of a file that hold one step, or one part of it.
struct Extent {
    std::string path;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    std::uint64_t first_line = 0;  ///< Counts from 1; 0 in binary files.
    /// A second range that the step needs, such as a shared mesh. The reader gets it before the body.
    std::uint64_t header_offset = 0;
    std::uint64_t header_length = 0;
    /// Anything else that the scanner must pass to the reader. Keep it short.
    std::string context;
    bool is_rearranged = false;  ///< See Format::rearrange.
    Digest hash;                 ///< It is filled in before a reader gets it.

    std::vector<Companion> companions;

    // The rest is set for one reading, and not serialised.
    /// Whether the step is read only for its summary, so the reader need not sort particles.
    bool is_for_summary = false;
    /// Whether a mesh's reader is to list the fields that are not wanted, in `CellMesh::unread_fields`. It
    /// still throws if their files are cut short.
    bool lists_unread_fields = false;
    /// Where a reader keeps what steps share, such as their mesh. It lasts as long as the run's data is open.
    std::shared_ptr<Memo> memo;
    /// The value of `make()`, which the cache of that name in `memo` keeps until another key is asked for.
    template <class Make>
    auto remembered(std::string_view cache, const Digest& key, const Make& make) const {
        Memo own;
        return (memo ? *memo : own).cache(cache).get(key, make);
    }

    static Extent whole(const DataFile& file) { return {.path = file.path, .length = file.size()}; }
    Location location() const { return {.file = path, .line = first_line}; }
    void fields(auto& visit) {
        visit(path, offset, length, first_line, header_offset, header_length, context, is_rearranged, hash,
              companions);
    }
};

struct Step {
    std::optional<double> time;    ///< As the file states it.
    std::optional<double> number;  ///< The solver's step number, used if the times are unusable.
    std::vector<Extent> parts;
    /// Why the step must be read on opening, to see whether it is usable: a last step may be unfinished, and
    /// a first step's initial conditions may be formulas.
    enum class TrialRead : std::uint8_t { none, unfinished, initial };
    TrialRead trial_read = TrialRead::none;

    /// The cache key: a hash of the content that has been hashed, independent of the step's path and time.
    Digest key() const;
    void fields(auto& visit) { visit(time, number, parts, trial_read); }
};

/// A warning or note about a file. It is kept in the index and repeated whenever the file is opened.
struct Remark {
    std::string text;
    std::string file;
    std::uint64_t line = 0;
    bool is_warning = true;  ///< False for a note.

    void report(Notices& notices) const;
    void fields(auto& visit) { visit(text, file, line, is_warning); }
};

/// Finds the steps of one file in file order, parsing as little as it can. It reads no further than the step
/// that it returns, since a stream's next step may be long in coming.
class Scanner {
public:
    virtual ~Scanner() = default;

    /// The next step, or nullopt at the end of the file.
    virtual std::optional<Step> next() = 0;

    std::string format;     ///< The format's name, as shown to the user.
    std::string time_unit;  ///< The unit of Step::time; empty if unknown.
    /// A remark about any other file makes the scan repeat in every run.
    std::vector<Remark> remarks;
    /// Other files and folders whose change means that the scan must be repeated.
    std::vector<std::string> watched;
    /// Where the last step starts, if the file ends inside it.
    std::optional<Location> truncated_at;
};

using ScannerPtr = std::unique_ptr<Scanner>;

/// A scanner over a ready list, for formats whose steps are all found at once.
ScannerPtr make_list_scanner(std::string format, std::vector<Step> steps);

bool is_wanted(const geometry::WantedFields& wanted, std::string_view name);

/// A file format's entry points. They know nothing of scripts, keep no state but in `Extent::memo`, and run
/// on any thread.
struct Format {
    const char* name;
    bool may_be_text;
    /// The file must outlive the scanner.
    ScannerPtr (*scan)(const DataFile& file);
    Geometry (*read)(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
    /// For formats whose steps are interleaved: makes a copy with contiguous steps, which extents refer to.
    DataFile (*rearrange)(const DataFile& file) = nullptr;
    /// Makes of a step that was read with all its fields what `read` would give for those that are wanted.
    Geometry (*narrow)(const Extent& extent, Geometry whole, const geometry::WantedFields& wanted) = nullptr;
    bool can_list_fields = false;  ///< See Extent::lists_unread_fields.
};

/// Reads the extent's header and then its body, as Format::read expects them.
Bytes read_extent(const Extent& extent, const DataFile& file);
Digest hash_of_extent(const Extent& extent, std::string_view bytes);
Digest hash_of_extent(const Extent& extent, const DataFile& file);

}  // namespace oscar::formats
