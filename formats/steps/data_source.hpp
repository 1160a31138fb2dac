#pragma once

// The time steps of one simulation: files and their index, or a stream that is indexed as far as the script
// has asked. Steps are read on demand, from any thread; everything else is for the script's thread.

#include <atomic>
#include <map>
#include <mutex>

#include "formats/steps/open_files.hpp"
#include "formats/steps/read_ahead.hpp"
#include "formats/steps/step_hashes.hpp"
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
    Digest step_key(std::size_t index, const geometry::WantedFields& wanted) const override;
    std::uint64_t step_bytes() const override { return step_bytes_; }
    Location step_location(std::size_t index) const override;
    Geometry read_step(std::size_t index, const geometry::WantedFields& wanted) const override;

    /// Statistics of steps `first` to `last` inclusive. Steps with no cached summary are read now.
    const Summary& summary(std::size_t first, std::size_t last);
    const Summary& summary() { return summary(0, times().size() - 1); }
    /// Like the summary of one step, but the fields of a large mesh may have only their names, places and
    /// widths.
    const Summary& outline(std::size_t index);
    /// Reads some fields of an outline, which then has all of their summaries. False if it had them already.
    bool measure(std::size_t index, std::vector<std::string> names);
    /// The index of the first step that has points, or of the last step if all are empty.
    std::size_t first_nonempty_step();

    /// Whether the steps of a run that is summarised will be asked for again, so that some are worth keeping.
    bool expects_film = false;

private:
    using StepRange = std::pair<std::size_t, std::size_t>;
    struct Outline {
        Summary summary;
        std::vector<std::string> unread;
    };

    Step step_at(std::size_t index) const;
    Geometry read(Step step, const geometry::WantedFields& wanted) const;
    Geometry read_part(const Extent& extent, const geometry::WantedFields& wanted) const;
    bool are_parts_of_one_step(const Step& a, const Step& b) const;
    Digest hash_of_streamed(const Companion& companion) const;
    void end_stream();

    // In step_summaries.cpp.
    /// Reads a suspect first or last step, and drops it if that fails. See Step::TrialRead.
    void drop_unfinished_ends();
    /// With `is_kept`, the step waits for its frame.
    Summary summarize(std::size_t index, bool is_kept) const;
    Outline read_outline(std::size_t index, const std::vector<std::string>& wanted);
    void note_size(const Summary& summary);
    void load_summaries(const Digest& key);
    Digest key_of(StepRange range) const;
    void save_summaries();

    const Format& format_;
    KeyedStore& indexes_;
    Notices& notices_;
    std::string name_;  ///< For messages.
    mutable OpenFiles files_;
    mutable StepHashes hashes_;
    mutable ReadAhead read_ahead_;
    std::atomic<std::uint64_t> step_bytes_ = 0;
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
    std::map<std::size_t, Outline> outlines_;
    std::optional<std::size_t> first_nonempty_step_;
    bool has_unsaved_summaries_ = false;
};

}  // namespace oscar::formats
