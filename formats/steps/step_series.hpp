#pragma once

#include <functional>

#include "base/file.hpp"
#include "formats/steps/format.hpp"

namespace oscar {

/// What the scan of one file has found.
struct ScannedFile {
    std::string path;
    std::vector<FileStamp> stamps;  ///< Its own, and those of the files that it names.
    std::string format;
    std::string time_unit;
    std::vector<Step> steps;
    std::vector<Remark> remarks;
    std::optional<std::uint64_t> cut_at_line;  ///< 0 where lines mean nothing.
    std::string cut_excerpt;                   ///< Then, as in " (from byte 80)".

    void fields(auto& visit) {
        visit(path, stamps, format, time_unit, steps, remarks, cut_at_line, cut_excerpt);
    }
};

/// The steps of one or more files, as they are played.
struct StepSeries {
    std::vector<Step> steps;
    std::vector<double> times;  ///< They ascend.
    std::string format;
    /// That of the files' own times, which may be unknown and so empty; or "step", or "frame".
    std::string time_unit;
    std::vector<Remark> remarks;
};

/// The warning that the file's last step is cut short, if it is. An error if the run has no whole step up to
/// there, or unless it `may_be_cut`.
std::optional<Remark> remark_on_end(const ScannedFile& file, std::size_t whole_steps, bool may_be_cut);

/// Whether two steps hold different things of one moment, as the files of two processors do.
using AreParts = std::function<bool(const Step&, const Step&)>;

/// Puts the files in order and joins them. docs/data.md has the rules.
StepSeries join_files(std::vector<ScannedFile> files, const AreParts& are_parts);

/// Gives the steps of a stream times that ascend. What has been shown cannot be taken back, so after a
/// restart the later steps follow on.
class StreamClock {
public:
    /// Nothing for a step that only repeats the last one's time. `repair` is set if the user should be told.
    std::optional<double> time_of(double stated, std::optional<double> number, std::string& repair);

private:
    std::optional<double> last_stated_;
    std::optional<double> last_number_;
    double shift_ = 0;
    double spacing_ = 1;
    bool has_advanced_ = false;
    bool has_told_ = false;
};

}  // namespace oscar
