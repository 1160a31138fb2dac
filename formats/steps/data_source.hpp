#pragma once

#include <map>
#include <mutex>

#include "formats/steps/open_files.hpp"
#include "formats/steps/run.hpp"
#include "stage/data/summary.hpp"
#include "stage/step_times.hpp"

namespace oscar {

class KeyedStore;
class Notices;

/// A run of steps: files and their index, or a stream that is indexed as far as the script has asked. Steps
/// are read on demand, from any thread; all else is for the script's thread.
class DataSource {
public:
    /// Some of the paths may be patterns.
    DataSource(const Format& format, const std::vector<std::string>& paths, KeyedStore& indexes,
               Notices& notices);
    /// Waits for the first step.
    DataSource(const Format& format, const DataFile& stream, KeyedStore& indexes, Notices& notices);
    DataSource(const DataSource&) = delete;
    DataSource& operator=(const DataSource&) = delete;
    ~DataSource();

    const std::string& format_name() const { return run_.format; }
    /// See Run::time_unit.
    const std::string& time_unit() const { return run_.time_unit; }
    /// Those known so far. They ascend, and there is at least one.
    const std::vector<double>& times() const { return run_.times; }
    /// Whether more steps may come.
    bool is_open() const { return scanner_ != nullptr; }
    /// Waits for one more step. False if there is none.
    bool pull();

    // For any thread.
    std::size_t step_count() const;
    Moment moment(double time) const;
    std::vector<double> first_times(std::size_t count) const;
    Step step(std::size_t index) const;
    Geometry read(const Step& step, const WantedFields& wanted) const;

    /// Of the steps from `first` to `last`. Those that no run has summed up before are read now.
    const Summary& summary(std::size_t first, std::size_t last);
    const Summary& summary() { return summary(0, times().size() - 1); }
    /// Passes over empty steps, unless all are.
    std::size_t first_full_step();

private:
    using Span = std::pair<std::size_t, std::size_t>;

    Geometry read_part(const Extent& extent, const WantedFields& wanted) const;
    Summary measure(Step step) const;
    bool are_parts(const Step& a, const Step& b) const;
    /// See Step::Doubt.
    void drop_unfinished_ends();
    void end_stream();
    Digest key_of(Span span) const;
    void save_summaries();

    const Format& format_;
    KeyedStore& indexes_;
    Notices& notices_;
    mutable OpenFiles files_;
    mutable std::mutex mutex_;  ///< For `run_`, which a stream adds to.
    Run run_;

    std::optional<DataFile> stream_;
    ScannerPtr scanner_;
    StreamClock clock_;
    std::size_t remarks_told_ = 0;

    std::optional<Digest> summaries_key_;
    std::map<Digest, Summary> stored_summaries_;  ///< By the keys of their steps.
    std::map<Span, Summary> summaries_;
    std::optional<std::size_t> first_full_step_;
    bool has_news_ = false;
};

}  // namespace oscar
