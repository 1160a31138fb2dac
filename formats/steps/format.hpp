#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "formats/input/data_file.hpp"
#include "geometry/store/data_provider.hpp"
#include "stage/data/geometry.hpp"

namespace oscar {

class Notices;

/// Bytes of another file that a step depends on. The reader opens that itself.
struct Companion {
    std::string path;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    std::string role;  ///< What the reader needs to know of it.
    Digest hash;       ///< Of the bytes alone. Readers leave this to the DataSource.

    static Companion whole(const DataFile& file, std::string role = "") {
        return {file.path, 0, file.size(), std::move(role)};
    }
    void fields(auto& visit) { visit(path, offset, length, role, hash); }
};

/// The bytes of a file that hold one step, or one part of it.
struct Extent {
    std::string path;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    std::uint64_t first_line = 0;  ///< 0 where lines mean nothing.
    /// Bytes elsewhere in the file that the step needs too. The reader gets them in front of the others.
    std::uint64_t header_offset = 0;
    std::uint64_t header_length = 0;
    /// What else the scan has found out that the reader needs. It should be short.
    std::string context;
    bool is_rearranged = false;  ///< See Format::rearrange.
    Digest hash;                 ///< Readers leave this to the DataSource.

    std::vector<Companion> companions;
    /// Set for a read that is only summed up, so that the reader need not put particles in order. It is not
    /// stored.
    bool is_only_measured = false;

    static Extent whole(const DataFile& file) { return {.path = file.path, .length = file.size()}; }
    Location location() const { return {.file = path, .line = first_line}; }
    void fields(auto& visit) {
        visit(path, offset, length, first_line, header_offset, header_length, context, is_rearranged, hash,
              companions);
    }
};

struct Step {
    std::optional<double> time;    ///< As the file states it.
    std::optional<double> number;  ///< The solver's count of steps, which stands in where times are no use.
    std::vector<Extent> parts;
    /// What only reading it can settle. That is tried at once for a last step that may be unfinished, and for
    /// a first one whose initial conditions may be formulas.
    enum class Doubt : std::uint8_t { none, unfinished, initial };
    Doubt doubt = Doubt::none;

    /// Of its bytes alone.
    Digest key() const;
    void fields(auto& visit) { visit(time, number, parts, doubt); }
};

/// Something about a file that the user must know, told again whenever the file is opened.
struct Remark {
    std::string text;
    std::string file;
    std::uint64_t line = 0;
    bool is_warning = true;  ///< Or a mere note.

    void tell(Notices& notices) const;
    void fields(auto& visit) { visit(text, file, line, is_warning); }
};

/// Finds the steps of one file in its own order, parsing as little as it can. It reads no further than the
/// step that it gives, since a stream's next one may be long in coming.
class Scanner {
public:
    virtual ~Scanner() = default;

    /// Nothing at the end.
    virtual std::optional<Step> next() = 0;

    std::string format;     ///< Its name, for the user.
    std::string time_unit;  ///< Of the steps' `time`; empty if it is unknown.
    /// With one about another file, the scan is repeated in every run.
    std::vector<Remark> remarks;
    /// Other files and folders whose change means that the scan must be repeated.
    std::vector<std::string> watched;
    /// Where a last step starts that is cut short.
    std::optional<Location> cut;
};

using ScannerPtr = std::unique_ptr<Scanner>;

/// For a format whose steps are all found at once.
ScannerPtr scanner_of(std::string format, std::vector<Step> steps);

bool is_wanted(const WantedFields& wanted, std::string_view name);

/// A reader. It knows nothing of scripts, keeps no state, and is called from any thread.
struct Format {
    const char* name;
    bool may_be_text;
    /// The file outlives the scanner.
    ScannerPtr (*scan)(const DataFile& file);
    Geometry (*read)(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
    /// For a file whose steps are interleaved: the copy, with one after another, that its extents refer to.
    DataFile (*rearrange)(const DataFile& file) = nullptr;
};

/// The header and body of an extent of `file`, as a reader wants them.
std::string bytes_of(const Extent& extent, const DataFile& file);
/// It is read a piece at a time.
Digest hash_of_companion(const Companion& companion, const DataFile& file);
Digest hash_of_extent(const Extent& extent, std::string_view bytes);
/// The same, without holding all its bytes.
Digest hash_of_extent(const Extent& extent, const DataFile& file);

}  // namespace oscar
