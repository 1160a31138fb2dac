#pragma once

// The time steps of one simulation: files and their index, or a stream that is indexed as far as the script
// has asked. Steps are read on demand, from any thread; everything else is for the script's thread.

#include <map>
#include <mutex>

#include "formats/steps/open_files.hpp"
#include "formats/steps/step_series.hpp"
#include "geometry/store/data_provider.hpp"
#include "stage/data/summary.hpp"
#include "stage/step_times.hpp"

namespace oscar::inline base {
class Notices;
class KeyedStore;
}  // namespace oscar::inline base

namespace oscar::formats {

class DataSource final : public geometry::StepSource {
public:
    /// Indexes the files. Any path may be a pattern with `*`.
    DataSource(const Format& format, const std::vector<std::string>& paths, KeyedStore& indexes,
               Notices& notices);
    /// Blocks until the stream's first step has arrived.
    DataSource(const Format& format, const DataFile& stream, KeyedStore& indexes, Notices& notices);
    DataSource(const DataSource&) = delete;
    DataSource& operator=(const DataSource&) = delete;
    ~DataSource() override;

    const std::string& format_name() const { return series_.format; }
    /// See StepSeries::time_unit.
    const std::string& time_unit() const { return series_.time_unit; }
    const std::vector<double>& times() const override { return series_.times; }
    /// The time that the file itself gives a step, before any repair.
    std::optional<double> stated_time(std::size_t index) const { return series_.steps.at(index).time; }
    /// Whether more steps may come.
    bool is_open() const { return scanner_ != nullptr; }
    /// Blocks until a stream's next step is indexed. Returns false if there are no more.
    bool pull();

    // These may be called from any thread.
    std::size_t step_count() const override;
    Moment moment(double time) const override;
    std::vector<double> first_times(std::size_t count) const override;
    Digest step_key(std::size_t index) const override;
    Location step_location(std::size_t index) const override;
    Geometry read_step(std::size_t index, const geometry::WantedFields& wanted) const override;

    /// Statistics of steps `first` to `last` inclusive. Steps with no cached summary are read now.
    const Summary& summary(std::size_t first, std::size_t last);
    const Summary& summary() { return summary(0, times().size() - 1); }
    /// The index of the first step that has points, or of the last step if all are empty.
    std::size_t first_nonempty_step();

private:
    using StepRange = std::pair<std::size_t, std::size_t>;

    Step step_at(std::size_t index) const;
    Geometry read(const Step& step, const geometry::WantedFields& wanted) const;
    Geometry read_part(const Extent& extent, const geometry::WantedFields& wanted) const;
    Summary summarize(Step step) const;
    bool are_parts_of_one_step(const Step& a, const Step& b) const;
    /// Reads a suspect first or last step, and drops it if that fails. See Step::TrialRead.
    void drop_unfinished_ends();
    void end_stream();
    Digest key_of(StepRange range) const;
    void save_summaries();

    const Format& format_;
    KeyedStore& indexes_;
    Notices& notices_;
    mutable OpenFiles files_;
    std::shared_ptr<Memo> memo_ = std::make_shared<Memo>();
    mutable std::mutex mutex_;  ///< Guards `series_`, which grows while a stream is read.
    StepSeries series_;

    std::optional<DataFile> stream_;
    ScannerPtr scanner_;
    StreamClock clock_;
    std::size_t remarks_reported_ = 0;

    std::optional<Digest> summaries_key_;
    std::map<Digest, Summary> stored_summaries_;  ///< By the hash of the keys of a block's steps.
    std::map<StepRange, Summary> summaries_;
    std::optional<std::size_t> first_nonempty_step_;
    bool has_unsaved_summaries_ = false;
};

}  // namespace oscar::formats
