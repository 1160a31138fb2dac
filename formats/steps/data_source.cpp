#include "formats/steps/data_source.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/for_each_index.hpp"
#include "base/keyed_store.hpp"
#include "base/notices.hpp"
#include "formats/input/file_series.hpp"
#include "formats/steps/indexer.hpp"
#include "geometry/blending/matching.hpp"
#include "geometry/store/join.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/invariants.hpp"

namespace oscar::formats {
DataSource::DataSource(const Format& format, const std::vector<std::string>& paths, KeyedStore& indexes,
                       Notices& notices)
    : format_(format),
      indexes_(indexes),
      notices_(notices),
      name_(paths.at(0)),
      files_(format),
      hashes_(format, indexes, notices) {
    // The index holds paths as they were typed, so the spelling is part of its key.
    const Digest key = hash_of(build_identity(), std::string(format.name), paths,
                               std::filesystem::absolute(paths.at(0)).string());
    std::vector<ScannedFile> scanned =
        index_files(format, expand_patterns(paths), files_, indexes, key, notices);
    hashes_.open(scanned, hash_of(key, std::string("hashes")));
    series_ = join_files(std::move(scanned),
                         [&](const Step& a, const Step& b) { return are_parts_of_one_step(a, b); });
    for (const Remark& remark : series_.remarks) remark.report(notices_);
    load_summaries(hash_of(key, std::string("summaries")));
    drop_unfinished_ends();
}

DataSource::DataSource(const Format& format, const DataFile& stream, KeyedStore& indexes, Notices& notices)
    : format_(format),
      indexes_(indexes),
      notices_(notices),
      name_(stream.path),
      files_(format),
      hashes_(format, indexes, notices),
      stream_(stream) {
    hashes_.stream = stream.path;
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
            if (part.path == stream_->path) part.hash = hash_of_extent(part, *stream_);
            for (Companion& companion : part.companions) {
                if (companion.path == stream_->path) companion.hash = hash_of_streamed(companion);
            }
        }
        hashes_.fill(*step, std::nullopt);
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

Digest DataSource::hash_of_streamed(const Companion& companion) const {
    // Steps often share one, and it may be large.
    for (const Extent& part :
         series_.steps.empty() ? std::span<const Extent>() : series_.steps.back().parts) {
        for (const Companion& other : part.companions) {
            if (other.path == companion.path && other.offset == companion.offset &&
                other.length == companion.length)
                return other.hash;
        }
    }
    return hash_in_blocks(stream_->map(companion.offset, companion.length).view);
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

Digest DataSource::step_key(std::size_t index, const geometry::WantedFields& wanted) const {
    Step step = step_at(index);
    hashes_.fill(step, wanted);
    return step.key();
}

Location DataSource::step_location(std::size_t index) const {
    return step_at(index).parts[0].location();
}

Geometry DataSource::read_step(std::size_t index, const geometry::WantedFields& wanted) const {
    if (std::optional<ReadAhead::KeptStep> kept = read_ahead_.take(index)) {
        if (kept->wanted == wanted) return std::move(kept->geometry);
        if (!kept->wanted) return format_.narrow(step_at(index).parts[0], std::move(kept->geometry), wanted);
    }
    return read(step_at(index), wanted);
}

Geometry DataSource::read_part(const Extent& extent, const geometry::WantedFields& wanted) const {
    const bool is_streamed = stream_ && extent.path == stream_->path;
    const Bytes bytes =
        read_extent(extent, is_streamed ? *stream_ : files_.get(extent.path, extent.is_rearranged));
    hashes_.check_companions(extent);
    Geometry part;
    try {
        part = format_.read(extent, bytes.view, wanted);
    } catch (const Error&) {
        hashes_.check_part(extent, bytes.view);  // a change would explain it better
        throw;
    }
    hashes_.check_part(extent, bytes.view);
    hashes_.check_companions(extent);
    assert_invariants(part);
    if (!(part.common().bounds().radius() < max_geometry_size)) {
        throw Error("this step spans more than 1e13, which cannot be drawn")
            .at(extent.location())
            .hint("the simulation may have blown up");
    }
    return part;
}

Geometry DataSource::read(Step step, const geometry::WantedFields& wanted) const {
    hashes_.fill(step, wanted);
    for (Extent& part : step.parts) part.memo = memo_;
    std::vector<Geometry> parts(step.parts.size());
    for_each_index(parts.size(), [&](std::size_t i) { parts[i] = read_part(step.parts[i], wanted); });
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

bool DataSource::are_parts_of_one_step(const Step& a, const Step& b) const {
    const Geometry first = read({.parts = {a.parts[0]}}, std::vector<std::string>());
    const Geometry second = read({.parts = {b.parts[0]}}, std::vector<std::string>());
    if (geometry::shared_tracking(first, second) != Tracking::by_id) return false;
    const SharedArray<std::int64_t>& known = first.as<ParticleSet>().ids;
    return std::ranges::none_of(second.as<ParticleSet>().ids, [&](std::int64_t id) {
        return std::binary_search(known.begin(), known.end(), id);
    });
}

}  // namespace oscar::formats
