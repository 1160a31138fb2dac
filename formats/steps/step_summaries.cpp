// How a DataSource learns what its steps hold, and remembers that between runs.

#include <algorithm>
#include <set>
#include <utility>

#include "base/archive.hpp"
#include "base/keyed_store.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "formats/steps/data_source.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/store/memory_shares.hpp"

namespace oscar::formats {
namespace {

/// Summaries are cached per block of steps, so that the cache stays small for a long run.
constexpr std::size_t block_size = 32;

struct StoredSummary {
    Digest steps;
    Summary summary;
    void fields(auto& visit) { visit(steps, summary); }
};

std::uint64_t bytes_in_files(const Step& step) {
    std::uint64_t total = 0;
    for (const Extent& part : step.parts) {
        total += part.header_length + part.length;
        for (const Companion& companion : part.companions) total += companion.length;
    }
    return total;
}

bool is_among(const FieldInfo& field, const std::vector<std::string>& names) {
    return std::ranges::count(names, field.name) > 0;
}

/// How many fields have files of their own.
std::size_t count_field_files(const Step& step) {
    std::set<std::string_view> names;
    for (const Extent& part : step.parts) {
        for (const Companion& companion : part.companions) names.insert(companion.field);
    }
    return names.size() - names.count("");
}

}  // namespace

void DataSource::drop_unfinished_ends() {
    const bool has_field_files = series_.steps.size() > 2 && count_field_files(series_.steps.end()[-2]) > 0;
    const auto count_fields = [&](std::size_t index) {
        return has_field_files ? count_field_files(series_.steps[index]) : outline(index).field_infos.size();
    };
    for (const bool is_last : {true, false}) {
        const std::size_t index = is_last ? series_.steps.size() - 1 : 0;
        if (series_.steps.size() < 2 ||
            series_.steps[index].trial_read !=
                (is_last ? Step::TrialRead::unfinished : Step::TrialRead::initial))
            continue;
        std::optional<Diagnostic> problem;
        bool was_read = false;
        try {
            outline(index);
            was_read = true;
            if (is_last && index > 1 && count_fields(index) < count_fields(index - 1))
                problem = Diagnostic("it has fewer fields than the one before")
                              .at(series_.steps[index].parts[0].location());
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted || was_read) throw;
            problem = error;
        }
        if (!problem) continue;
        problem->message =
            std::string(is_last ? "the last" : "the first") + " step is left out: " + problem->message;
        notices_.warn(*problem);
        series_.steps.erase(series_.steps.begin() + static_cast<std::ptrdiff_t>(index));
        series_.times.erase(series_.times.begin() + static_cast<std::ptrdiff_t>(index));
        summaries_.clear();
        outlines_.clear();
        read_ahead_.clear();
    }
}

void DataSource::load_summaries(const Digest& key) {
    summaries_key_ = key;
    if (const auto stored = indexes_.find(key)) {
        for (StoredSummary& entry : from_bytes<std::vector<StoredSummary>>(*stored))
            stored_summaries_[entry.steps] = std::move(entry.summary);
    }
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

void DataSource::note_size(const Summary& summary) {
    // About what the points and cells take, with a field or two.
    step_bytes_ = std::max<std::uint64_t>(step_bytes_, 24 * summary.points + 48 * summary.in_file.cells);
}

Summary DataSource::summarize(std::size_t index, bool is_kept) const {
    Step step = series_.steps[index];
    step.parts[0].is_for_summary = step.parts.size() == 1 && !is_kept;
    try {
        Geometry whole = read(step, std::nullopt);
        Summary found = Summary::of(whole);
        if (is_kept) read_ahead_.keep(index, std::nullopt, std::move(whole));
        return found;
    } catch (Error& error) {
        const Extent& first = step.parts[0];
        if (error.is_about_non_finite && first.offset > 0 && first.header_length == 0 &&
            first.first_line > 10)
            error.hints.push_back("the steps before this one are the file's first " +
                                  counted(first.first_line - 1, "line"));
        throw;
    }
}

Digest DataSource::key_of(StepRange range) const {
    std::vector<Digest> keys;
    for (std::size_t i = range.first; i <= range.second; ++i) keys.push_back(step_key(i, std::nullopt));
    return hash_of(keys);
}

const Summary& DataSource::summary(std::size_t first, std::size_t last) {
    if (const auto known = summaries_.find({first, last}); known != summaries_.end()) return known->second;
    Progress progress(notices_, "measuring " + name_, last + 1 - first);
    Summary total;
    for (std::size_t begin = first; begin <= last;) {
        const std::size_t end = std::min(begin / block_size * block_size + block_size - 1, last);
        const Digest key = key_of({begin, end});
        if (!stored_summaries_.contains(key)) {
            std::vector<Summary> steps(end - begin + 1);
            geometry::for_each_step(steps.size(), step_bytes_, [&](std::size_t i) {
                const auto known = summaries_.find({begin + i, begin + i});
                const bool is_kept = format_.narrow != nullptr && (expects_film || first == last) &&
                                     read_ahead_.has_room_for(step_bytes_);
                steps[i] = known != summaries_.end() ? known->second : summarize(begin + i, is_kept);
                progress.advance();
            });
            Summary& all = stored_summaries_[key];
            for (const Summary& one : steps) all.add(one);
            has_unsaved_summaries_ = true;
        }
        total.add(stored_summaries_[key]);
        begin = end + 1;
    }
    note_size(total);
    const Summary& kept = summaries_[{first, last}] = std::move(total);
    if (last > first) save_summaries();
    return kept;
}

DataSource::Outline DataSource::read_outline(std::size_t index, const std::vector<std::string>& wanted) {
    const Digest key = hash_of(hashes_.version_of(series_.steps[index]), wanted);
    const Digest unread_key = hash_of(key, std::string("unread"));
    if (!stored_summaries_.contains(key) || !stored_summaries_.contains(unread_key)) {
        Step step = series_.steps[index];
        for (Extent& part : step.parts) part.lists_unread_fields = true;
        Geometry mesh = read(step, wanted);
        stored_summaries_[key] = Summary::of(mesh);
        stored_summaries_[unread_key].field_infos = std::exchange(mesh.as<CellMesh>().unread_fields, {});
        has_unsaved_summaries_ = true;
        // A reader that could not pass over some fields has read more than a frame would ask for.
        const auto is_asked_for = [&](const Field& field) {
            return is_among(field.info, wanted) || field.info.name == geometry::part_field;
        };
        if (!wanted.empty() && std::ranges::all_of(mesh.common().fields, is_asked_for))
            read_ahead_.keep(index, wanted, std::move(mesh));
    }
    Outline found{stored_summaries_[key]};
    note_size(found.summary);
    std::vector<FieldInfo>& fields = found.summary.field_infos;
    const std::vector<FieldInfo>& unread = stored_summaries_[unread_key].field_infos;
    fields.insert(fields.begin(), unread.begin(), unread.end());
    std::ranges::stable_partition(fields, [](const FieldInfo& field) { return !field.on_cells; });
    for (const FieldInfo& field : unread) found.unread.push_back(field.name);
    return found;
}

const Summary& DataSource::outline(std::size_t index) {
    constexpr std::uint64_t min_outlined = 4 << 20;
    if (const auto known = outlines_.find(index); known != outlines_.end()) return known->second.summary;
    if (const auto known = summaries_.find({index, index}); known != summaries_.end()) return known->second;
    if (!format_.can_list_fields || stream_ || bytes_in_files(series_.steps[index]) < min_outlined)
        return summary(index, index);
    Outline found = read_outline(index, {});
    return outlines_.emplace(index, std::move(found)).first->second.summary;
}

bool DataSource::measure(std::size_t index, std::vector<std::string> names) {
    const auto known = outlines_.find(index);
    if (known == outlines_.end()) return false;
    auto& [listed, unread] = known->second;
    std::erase_if(
        names, [&](const std::string& name) { return std::ranges::count(known->second.unread, name) == 0; });
    if (names.empty()) return false;
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    const Summary measured = read_outline(index, names).summary;
    if (!measured.left_out.empty() && measured.left_out != listed.left_out)
        notices_.warn(Diagnostic(measured.left_out).in_file(name_));
    std::vector<FieldInfo> fields;
    for (const FieldInfo& field : listed.field_infos) {
        const auto is_same = [&](const FieldInfo& other) {
            return other.name == field.name && other.on_cells == field.on_cells;
        };
        if (!is_among(field, names)) {
            fields.push_back(field);
        } else if (const auto own = std::ranges::find_if(measured.field_infos, is_same);
                   own != measured.field_infos.end()) {
            fields.push_back(*own);
        }
    }
    listed.field_infos = std::move(fields);
    std::erase_if(unread, [&](const std::string& name) { return std::ranges::count(names, name) > 0; });
    return true;
}

std::size_t DataSource::first_nonempty_step() {
    if (first_nonempty_step_) return *first_nonempty_step_;
    std::size_t step = 0;
    while (outline(step).points == 0 && (step + 1 < times().size() || pull())) ++step;
    first_nonempty_step_ = step;
    return step;
}

}  // namespace oscar::formats
