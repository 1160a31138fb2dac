#pragma once

#include <map>

#include "base/file.hpp"
#include "stage/data/format.hpp"
#include "stage/data/step_times.hpp"

namespace oscar {

class KeyedStore;
class Notices;

/// What one step, or several, hold.
struct Summary {
    std::uint64_t points = 0;  ///< The most in any step.
    Bounds bounds;
    std::vector<FieldInfo> field_infos;
    std::string left_out;

    void add(const Summary& other);
    const FieldInfo* find_field(const std::string& name) const;
    void fields(auto& visit) { visit(points, bounds, field_infos, left_out); }
};

/// A data file and its index: each step's place, hash and summary. The index is kept between runs, and
/// trusted as long as the stamps of the files are the same. Steps are read on demand, from any thread;
/// summaries are for the script's thread.
class DataSource {
public:
    DataSource(const Format& format, const std::string& path, KeyedStore& indexes, Notices& notices);
    DataSource(const DataSource&) = delete;
    DataSource& operator=(const DataSource&) = delete;
    ~DataSource();

    const std::string& path() const { return file_.path; }
    /// They ascend, and there is at least one.
    const std::vector<double>& times() const { return times_; }
    const Step& step(std::size_t index) const { return index_.steps[index]; }
    Geometry read(std::size_t step, const WantedFields& wanted) const;

    /// Of the steps from `first` to `last`. Those that no run has summed up before are read now.
    const Summary& summary(std::size_t first, std::size_t last);
    const Summary& summary() { return summary(0, times_.size() - 1); }

private:
    struct StepSummary {
        Digest step;
        Summary summary;
        void fields(auto& visit) { visit(step, summary); }
    };
    struct Index {
        std::vector<FileStamp> files;
        std::vector<Step> steps;
        std::vector<Remark> remarks;
        std::vector<StepSummary> summaries;  ///< Only while it is on disk.
        void fields(auto& visit) { visit(files, steps, remarks, summaries); }
    };

    void scan();
    void hash_steps(const Index& old);
    std::string bytes_of(const Extent& extent) const;
    void save();

    const Format& format_;
    KeyedStore& indexes_;
    Digest index_key_;
    std::optional<FileStamp> stamp_;  ///< Taken before anything is read.
    DataFile file_;
    Index index_;
    std::vector<double> times_;
    std::map<Digest, Summary> step_summaries_;
    std::map<std::pair<std::size_t, std::size_t>, Summary> run_summaries_;
    bool has_news_ = false;
};

}  // namespace oscar
