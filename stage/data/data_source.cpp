#include "stage/data/data_source.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <filesystem>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/interrupt.hpp"
#include "base/keyed_store.hpp"
#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "stage/geometry/combine.hpp"

namespace oscar {
namespace {

/// Numbers in their order, then words in theirs.
bool kind_comes_first(const std::string& a, const std::string& b) {
    return std::pair(parse_number(a).value_or(infinity), a) <
           std::pair(parse_number(b).value_or(infinity), b);
}

Summary summary_of(const Geometry& geometry) {
    Summary summary{
        .points = geometry.points->size(), .bounds = geometry.bounds(), .left_out = geometry.left_out};
    for (const Field& field : geometry.fields) summary.field_infos.push_back(field.info);
    return summary;
}

/// In parallel. Of several errors the earliest is thrown, so that the message does not depend on timing.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::mutex mutex;
    std::atomic<std::size_t> first_failed = count;
    std::exception_ptr failure;
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
        check_interrupt();
        try {
            if (index < first_failed) work(index);
        } catch (const Error&) {
            const std::scoped_lock lock(mutex);
            if (index > first_failed) return;
            first_failed = index;
            failure = std::current_exception();
        }
    });
    if (failure) std::rethrow_exception(failure);
}

}  // namespace

const FieldInfo* Summary::find_field(const std::string& name) const {
    const auto found = std::find_if(field_infos.begin(), field_infos.end(),
                                    [&](const FieldInfo& f) { return f.name == name; });
    return found != field_infos.end() ? &*found : nullptr;
}

void Summary::add(const Summary& other) {
    points = std::max(points, other.points);
    bounds.add(other.bounds);
    if (left_out.empty()) left_out = other.left_out;
    for (const FieldInfo& added : other.field_infos) {
        const FieldInfo* known = find_field(added.name);
        FieldInfo& field =
            known != nullptr ? field_infos[known - field_infos.data()] : field_infos.emplace_back(added);
        field.range.add(added.range);
        field.components.resize(std::max(field.components.size(), added.components.size()));
        for (std::size_t c = 0; c < added.components.size(); ++c)
            field.components[c].add(added.components[c]);
        field.kinds.insert(field.kinds.end(), added.kinds.begin(), added.kinds.end());
        std::sort(field.kinds.begin(), field.kinds.end(), kind_comes_first);
        field.kinds.erase(std::unique(field.kinds.begin(), field.kinds.end()), field.kinds.end());
    }
}

DataSource::DataSource(const Format& format, const std::string& path, KeyedStore& indexes, Notices& notices)
    : format_(format),
      indexes_(indexes),
      // The index holds paths as they were typed, so the spelling is part of its key.
      index_key_(hash_of(build_identity(), std::string(format.name), path,
                         std::filesystem::absolute(path).string())),
      stamp_(stamp_of(path)),
      file_(path, format.is_text) {
    if (const auto stored = indexes.find(index_key_)) index_ = from_bytes<Index>(*stored);
    for (StepSummary& entry : std::exchange(index_.summaries, {}))
        step_summaries_[entry.step] = std::move(entry.summary);
    const auto is_current = [](const FileStamp& stamp) { return stamp_of(stamp.path) == stamp; };
    if (index_.files.empty() || !std::all_of(index_.files.begin(), index_.files.end(), is_current)) scan();

    for (const Step& step : index_.steps) times_.push_back(step.time);
    for (const Remark& remark : index_.remarks) {
        notices.warn(Error(remark.text).at(Location{.file = remark.file, .line = remark.line}));
    }
}

DataSource::~DataSource() {
    save();
}

void DataSource::scan() {
    const Index old = std::exchange(index_, {});
    const bool too_fresh = !stamp_ || is_too_fresh_to_trust(*stamp_);
    index_.files.push_back(too_fresh ? FileStamp{.path = path()} : *stamp_);
    Scan found = format_.scan(file_);
    if (found.steps.empty()) throw Error("this file holds no whole step").in_file(path());

    std::vector<double> times;
    times.reserve(found.steps.size());
    for (const Step& step : found.steps) times.push_back(step.time);
    const StepOrder order = order_steps(times);
    for (std::size_t i = 0; i < order.kept.size(); ++i) {
        index_.steps.push_back({order.times[i], std::move(found.steps[order.kept[i]].parts)});
    }
    index_.remarks = std::move(found.remarks);
    for (const Remark& remark : index_.remarks) {
        if (remark.file != path()) index_.files.push_back({.path = remark.file});  // matches no stamp
    }
    if (!order.repair.empty()) index_.remarks.push_back({order.repair, path()});
    hash_steps(old);
    has_news_ = true;
    save();
}

void DataSource::hash_steps(const Index& old) {
    std::map<std::string, FileStamp> old_stamps;
    for (const FileStamp& stamp : old.files) old_stamps[stamp.path] = stamp;
    std::map<std::tuple<std::string, std::uint64_t, std::uint64_t>, Digest> old_hashes;
    for (const Step& step : old.steps) {
        for (const Extent& part : step.parts) old_hashes[{part.path, part.offset, part.length}] = part.hash;
    }

    // In a series that has grown, only the new files are read.
    std::vector<Extent*> unknown;
    for (Step& step : index_.steps) {
        for (Extent& part : step.parts) {
            const auto stamp = part.path != path() ? stamp_of(part.path) : std::nullopt;
            if (stamp)
                index_.files.push_back(is_too_fresh_to_trust(*stamp) ? FileStamp{.path = part.path} : *stamp);
            const auto known = old_hashes.find({part.path, part.offset, part.length});
            if (known != old_hashes.end() && stamp == old_stamps[part.path]) {
                part.hash = known->second;
            } else {
                unknown.push_back(&part);
            }
        }
    }
    for_each_index(unknown.size(),
                   [&](std::size_t i) { unknown[i]->hash = hash_bytes(bytes_of(*unknown[i])); });
}

std::string DataSource::bytes_of(const Extent& extent) const {
    if (extent.path == path()) return file_.read(extent.offset, extent.length);
    return File::open(extent.path).read(extent.offset, extent.length);
}

Geometry DataSource::read(std::size_t step, const WantedFields& wanted) const {
    std::vector<Geometry> parts;
    for (const Extent& extent : index_.steps[step].parts) {
        const std::string bytes = bytes_of(extent);
        // Otherwise a frame of the new data would be kept under the key of the old.
        if (hash_bytes(bytes) != extent.hash) {
            throw Error("this file changed while it was being read")
                .at(extent.location())
                .hint("run the script again");
        }
        parts.push_back(format_.read(extent, bytes, wanted));
        if (!(parts.back().bounds().radius() < largest_size)) {
            throw Error("this step spans more than 1e13, which cannot be drawn")
                .at(extent.location())
                .hint("the simulation may have blown up");
        }
    }
    return join_parts(parts);
}

const Summary& DataSource::summary(std::size_t first, std::size_t last) {
    if (const auto known = run_summaries_.find({first, last}); known != run_summaries_.end())
        return known->second;
    std::vector<std::size_t> missing;
    for (std::size_t i = first; i <= last; ++i) {
        if (!step_summaries_.contains(step(i).key())) missing.push_back(i);
    }
    std::vector<Summary> found(missing.size());
    for_each_index(missing.size(),
                   [&](std::size_t i) { found[i] = summary_of(read(missing[i], std::nullopt)); });
    for (std::size_t i = 0; i < missing.size(); ++i)
        step_summaries_[step(missing[i]).key()] = std::move(found[i]);
    has_news_ = has_news_ || !missing.empty();
    if (missing.size() > 1) save();

    Summary& total = run_summaries_[{first, last}];
    for (std::size_t i = first; i <= last; ++i) total.add(step_summaries_[step(i).key()]);
    return total;
}

void DataSource::save() {
    if (!std::exchange(has_news_, false) || !indexes_.is_writable()) return;
    for (const Step& step : index_.steps) {
        const auto known = step_summaries_.find(step.key());
        if (known != step_summaries_.end()) index_.summaries.push_back({known->first, known->second});
    }
    indexes_.keep(index_key_, to_bytes(index_));
    index_.summaries.clear();
}

}  // namespace oscar
