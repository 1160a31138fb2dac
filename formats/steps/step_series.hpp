#pragma once

// Joins the steps of several files, or of a stream, into one series with ascending times. It deals with
// restarts, truncated files and runs written in one part per processor.

#include <functional>

#include "base/file.hpp"
#include "formats/steps/format.hpp"

namespace oscar::formats {

/// What the scan of one file has found.
struct ScannedFile {
    std::string path;
    std::vector<FileStamp> stamps;  ///< Stamps of this file and of the files it refers to.
    std::string format;
    std::string time_unit;
    std::vector<Step> steps;
    std::vector<Remark> remarks;
    std::optional<std::uint64_t>
        truncated_at_line;           ///< Where a truncated last step starts; 0 in binary files.
    std::string truncation_excerpt;  ///< Locates it in words, as in " (from byte 80)".

    void fields(auto& visit) {
        visit(path, stamps, format, time_unit, steps, remarks, truncated_at_line, truncation_excerpt);
    }
};

/// The steps of one or more files, as they are played.
struct StepSeries {
    std::vector<Step> steps;
    std::vector<double> times;  ///< One per step, ascending.
    std::string format;
    /// The files' own time unit (empty if unknown), or "step" or "frame" if steps are counted instead.
    std::string time_unit;
    std::vector<Remark> remarks;
};

/// The warning that the file's last step is truncated, if it is. Throws if the run has no whole step so far,
/// or if `may_be_truncated` is false.
std::optional<Remark> truncation_remark(const ScannedFile& file, std::size_t whole_steps,
                                        bool may_be_truncated);

/// Whether two steps are disjoint parts of the same moment, as the files of two processors are.
using AreParts = std::function<bool(const Step&, const Step&)>;

/// Puts the files in order and joins them. docs/data.md has the rules.
StepSeries join_files(std::vector<ScannedFile> files, const AreParts& are_parts);

/// Assigns ascending times to the steps of a stream. Steps already shown cannot be withdrawn, so after a
/// restart the later steps are shifted to follow them.
class StreamClock {
public:
    /// Returns nullopt for a step that repeats the previous time. Sets `repair` to a warning at the first
    /// shift.
    std::optional<double> time_of(double stated, std::optional<double> number, std::string& repair);

private:
    std::optional<double> last_stated_;
    std::optional<double> last_number_;
    double shift_ = 0;
    double spacing_ = 1;
    bool has_advanced_ = false;
    bool has_warned_ = false;
};

}  // namespace oscar::formats
