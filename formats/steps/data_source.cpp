#include "formats/steps/data_source.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/for_each_index.hpp"
#include "base/keyed_store.hpp"
#include "base/notices.hpp"
#include "base/text.hpp"
#include "formats/input/file_series.hpp"
#include "formats/steps/companion_guard.hpp"
#include "formats/steps/indexer.hpp"
#include "geometry/blending/matching.hpp"
#include "geometry/store/join.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/invariants.hpp"

namespace oscar::formats {
namespace {

/// Summaries are cached per block of steps, so that the cache stays small for a long run.
constexpr std::size_t block_size = 32;

struct StoredSummary {
    Digest steps;
    Summary summary;
    void fields(auto& visit) { visit(steps, summary); }
};

/// Reuses the hash of a companion that `step` has too. Steps often share one, and it may be large.
std::optional<Digest> find_companion_hash(const Step& step, const Companion& wanted) {
    for (const Extent& part : step.parts) {
        for (const Companion& other : part.companions) {
            if (other.path == wanted.path && other.offset == wanted.offset && other.length == wanted.length)
                return other.hash;
        }
    }
    return std::nullopt;
}

}  // namespace

DataSource::DataSource(const Format& format, const std::vector<std::string>& paths, KeyedStore& indexes,
                       Notices& notices)
    : format_(format), indexes_(indexes), notices_(notices), files_(format) {
    // The index holds paths as they were typed, so the spelling is part of its key.
    const Digest key = hash_of(build_identity(), std::string(format.name), paths,
                               std::filesystem::absolute(paths.at(0)).string());
    std::vector<ScannedFile> scanned = index_files(format, expand_patterns(paths), files_, indexes, key);
    for (const ScannedFile& file : scanned) trust_companions(file);
    series_ = join_files(std::move(scanned),
                         [&](const Step& a, const Step& b) { return are_parts_of_one_step(a, b); });
    for (const Remark& remark : series_.remarks) remark.report(notices_);
    summaries_key_ = hash_of(key, std::string("summaries"));
    if (const auto stored = indexes.find(*summaries_key_)) {
        for (StoredSummary& entry : from_bytes<std::vector<StoredSummary>>(*stored))
            stored_summaries_[entry.steps] = std::move(entry.summary);
    }
    drop_unfinished_ends();
}

void DataSource::drop_unfinished_ends() {
    for (const bool is_last : {true, false}) {
        const std::size_t index = is_last ? series_.steps.size() - 1 : 0;
        if (series_.steps.size() < 2 ||
            series_.steps[index].trial_read !=
                (is_last ? Step::TrialRead::unfinished : Step::TrialRead::initial))
            continue;
        std::optional<Diagnostic> problem;
        try {
            const Summary step_summary = summary(index, index);
            const Summary* before = is_last && index > 1 ? &summary(index - 1, index - 1) : nullptr;
            if (before != nullptr && step_summary.field_infos.size() < before->field_infos.size())
                problem = Diagnostic("it has fewer fields than the one before")
                              .at(series_.steps[index].parts[0].location());
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted || (is_last && summaries_.contains({index, index})))
                throw;
            problem = error;
        }
        if (!problem) continue;
        problem->message =
            std::string(is_last ? "the last" : "the first") + " step is left out: " + problem->message;
        notices_.warn(*problem);
        series_.steps.erase(series_.steps.begin() + static_cast<std::ptrdiff_t>(index));
        series_.times.erase(series_.times.begin() + static_cast<std::ptrdiff_t>(index));
        summaries_.clear();
    }
}

DataSource::DataSource(const Format& format, const DataFile& stream, KeyedStore& indexes, Notices& notices)
    : format_(format), indexes_(indexes), notices_(notices), files_(format), stream_(stream) {
    if (!stream.has_at_least(1))
        throw Error("this stream ended before anything had come").in_file(stream.path);
    scanner_ = format.scan(*stream_);
    pull();
}

DataSource::~DataSource() {
    save_summaries();
}

bool DataSource::pull() {
    while (scanner_) {
        std::optional<Step> step = scanner_->next();
        if (!step) break;
        for (; remarks_reported_ < scanner_->remarks.size(); ++remarks_reported_)
            scanner_->remarks[remarks_reported_].report(notices_);
        for (Extent& part : step->parts) {
            part.hash = hash_of_extent(part, part.path == stream_->path ? *stream_ : files_.get(part.path));
            for (Companion& companion : part.companions) {
                const std::optional<Digest> known =
                    series_.steps.empty() ? std::nullopt
                                          : find_companion_hash(series_.steps.back(), companion);
                companion.hash = known ? *known
                                       : hash_of_companion(companion, companion.path == stream_->path
                                                                          ? *stream_
                                                                          : files_.get(companion.path));
            }
        }
        if (series_.steps.empty()) {
            series_.format = scanner_->format;
            series_.time_unit = step->time ? scanner_->time_unit : (step->number ? "step" : "frame");
        }
        std::string repair;
        const double next_frame = series_.times.empty() ? 0 : series_.times.back() + 1;
        const auto time =
            clock_.time_of(step->time.value_or(step->number.value_or(next_frame)), step->number, repair);
        if ((!repair.empty() || !time) && step->number) {
            const Step& same_step =
                series_.steps.back().number == step->number ? series_.steps.back() : series_.steps.front();
            if (are_parts_of_one_step(same_step, *step)) {
                throw Error("these are other atoms of an earlier step, and a run in parts cannot be followed")
                    .at(step->parts[0].location())
                    .hint("dump to one file, or give the finished files as `file=`");
            }
        }
        if (!repair.empty()) Remark{repair, stream_->path, step->parts[0].first_line}.report(notices_);
        if (!time) continue;
        const std::scoped_lock lock(mutex_);
        series_.times.push_back(*time);
        series_.steps.push_back(std::move(*step));
        return true;
    }
    if (scanner_) end_stream();
    return false;
}

void DataSource::end_stream() {
    ScannedFile scanned{.path = stream_->path};
    copy_scan_results(*std::exchange(scanner_, nullptr), *stream_, scanned);
    if (const auto remark = truncation_remark(scanned, series_.steps.size(), true))
        scanned.remarks.push_back(*remark);
    for (; remarks_reported_ < scanned.remarks.size(); ++remarks_reported_)
        scanned.remarks[remarks_reported_].report(notices_);
}

std::size_t DataSource::step_count() const {
    const std::scoped_lock lock(mutex_);
    return series_.steps.size();
}

Moment DataSource::moment(double time) const {
    const std::scoped_lock lock(mutex_);
    return moment_at(series_.times, time);
}

std::vector<double> DataSource::first_times(std::size_t count) const {
    const std::scoped_lock lock(mutex_);
    return {series_.times.begin(), series_.times.begin() + static_cast<std::ptrdiff_t>(count)};
}

Step DataSource::step_at(std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    return series_.steps.at(index);
}

Digest DataSource::step_key(std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    return series_.steps.at(index).key();
}

Location DataSource::step_location(std::size_t index) const {
    return step_at(index).parts[0].location();
}

Geometry DataSource::read_step(std::size_t index, const geometry::WantedFields& wanted) const {
    return read(step_at(index), wanted);
}

Geometry DataSource::read_part(const Extent& extent, const geometry::WantedFields& wanted) const {
    const bool is_streamed = stream_ && extent.path == stream_->path;
    const Bytes bytes =
        read_extent(extent, is_streamed ? *stream_ : files_.get(extent.path, extent.is_rearranged));
    // Without this check, a frame of the new data would be cached under the key of the old.
    if (hash_of_extent(extent, bytes.view) != extent.hash)
        throw Error("this file changed while it was being read")
            .at(extent.location())
            .hint("run the script again");
    const CompanionGuard companions(extent, format_, stream_ ? stream_->path : "", notices_);
    Extent with_memo = extent;
    with_memo.memo = memo_;
    Geometry part = format_.read(with_memo, bytes.view, wanted);
    companions.check();
    assert_invariants(part);
    if (!(part.common().bounds().radius() < max_geometry_size)) {
        throw Error("this step spans more than 1e13, which cannot be drawn")
            .at(extent.location())
            .hint("the simulation may have blown up");
    }
    return part;
}

Geometry DataSource::read(const Step& step, const geometry::WantedFields& wanted) const {
    std::vector<Geometry> parts;
    parts.reserve(step.parts.size());
    for (const Extent& extent : step.parts) parts.push_back(read_part(extent, wanted));
    try {
        Geometry whole = geometry::join_parts(parts, &memo_->cache("join of parts"));
        if (parts.size() > 1) assert_invariants(whole);
        tell_field_kinds(whole);
        return whole;
    } catch (Error& error) {
        error.location = step.parts.back().location();
        throw;
    }
}

Summary DataSource::summarize(Step step) const {
    step.parts[0].is_for_summary = step.parts.size() == 1;
    try {
        return Summary::of(read(step, std::nullopt));
    } catch (Error& error) {
        const Extent& first = step.parts[0];
        if (error.is_about_non_finite && first.offset > 0 && first.header_length == 0 &&
            first.first_line > 10)
            error.hints.push_back("the steps before this one are the file's first " +
                                  counted(first.first_line - 1, "line"));
        throw;
    }
}

bool DataSource::are_parts_of_one_step(const Step& a, const Step& b) const {
    const Geometry first = read_part(a.parts[0], std::vector<std::string>());
    const Geometry second = read_part(b.parts[0], std::vector<std::string>());
    if (geometry::shared_tracking(first, second) != Tracking::by_id) return false;
    const SharedArray<std::int64_t>& known = first.as<ParticleSet>().ids;
    return std::ranges::none_of(second.as<ParticleSet>().ids, [&](std::int64_t id) {
        return std::binary_search(known.begin(), known.end(), id);
    });
}

Digest DataSource::key_of(StepRange range) const {
    std::vector<Digest> keys;
    for (std::size_t i = range.first; i <= range.second; ++i) keys.push_back(series_.steps[i].key());
    return hash_of(keys);
}

const Summary& DataSource::summary(std::size_t first, std::size_t last) {
    if (const auto known = summaries_.find({first, last}); known != summaries_.end()) return known->second;
    Summary total;
    for (std::size_t begin = first; begin <= last;) {
        const std::size_t end = std::min(begin / block_size * block_size + block_size - 1, last);
        const Digest key = key_of({begin, end});
        if (!stored_summaries_.contains(key)) {
            std::vector<Summary> steps(end - begin + 1);
            for_each_index(steps.size(), [&](std::size_t i) {
                const auto known = summaries_.find({begin + i, begin + i});
                steps[i] = known != summaries_.end() ? known->second : summarize(series_.steps[begin + i]);
            });
            Summary& all = stored_summaries_[key];
            for (const Summary& one : steps) all.add(one);
            has_unsaved_summaries_ = true;
        }
        total.add(stored_summaries_[key]);
        begin = end + 1;
    }
    const Summary& kept = summaries_[{first, last}] = std::move(total);
    if (last > first) save_summaries();
    return kept;
}

std::size_t DataSource::first_nonempty_step() {
    if (first_nonempty_step_) return *first_nonempty_step_;
    std::size_t step = 0;
    while (summary(step, step).points == 0 && (step + 1 < times().size() || pull())) ++step;
    first_nonempty_step_ = step;
    return step;
}

void DataSource::save_summaries() {
    constexpr std::size_t max_stale = 1000;
    if (!std::exchange(has_unsaved_summaries_, false) || !summaries_key_ || !indexes_.is_writable()) return;
    std::vector<StoredSummary> entries;
    if (stored_summaries_.size() < max_stale + series_.steps.size()) {
        for (const auto& [key, summary] : stored_summaries_) entries.push_back({key, summary});
    }
    indexes_.store(*summaries_key_, to_bytes(entries));
}

}  // namespace oscar::formats
