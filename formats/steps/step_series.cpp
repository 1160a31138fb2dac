#include "formats/steps/step_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/input/file_series.hpp"
#include "stage/step_times.hpp"

namespace oscar::formats {
namespace {

using Files = std::vector<ScannedFile>;
using Clock = std::optional<double> Step::*;

std::vector<std::string> paths_of(const Files& files) {
    std::vector<std::string> paths;
    paths.reserve(files.size());
    for (const ScannedFile& file : files) paths.push_back(file.path);
    return paths;
}

void sort_by_name(Files& files) {
    std::vector<std::string> paths = paths_of(files);
    if (!are_one_series(paths)) return;
    sort_by_numbers(paths);
    std::map<std::string, std::size_t> ranks;
    for (const std::string& path : paths) ranks.emplace(path, ranks.size());
    std::stable_sort(files.begin(), files.end(), [&](const ScannedFile& a, const ScannedFile& b) {
        return ranks[a.path] < ranks[b.path];
    });
}

/// A killed simulation leaves its last step unfinished. Any file but the last must have a whole step.
void check_truncation(Files& files, std::vector<Remark>& remarks) {
    std::size_t whole = 0;
    for (ScannedFile& file : files) {
        remarks.insert(remarks.end(), file.remarks.begin(), file.remarks.end());
        whole += file.steps.size();
        if (const auto remark = truncation_remark(file, whole, &file == &files.back() || !file.steps.empty()))
            remarks.push_back(*remark);
    }
    if (files.back().steps.empty()) files.pop_back();
}

bool all_have(const Files& files, Clock clock) {
    return std::all_of(files.begin(), files.end(), [&](const ScannedFile& file) {
        return std::all_of(file.steps.begin(), file.steps.end(),
                           [&](const Step& step) { return step.*clock; });
    });
}

bool clock_varies(const Files& files, Clock clock) {
    return all_have(files, clock) && std::any_of(files.begin(), files.end(), [&](const ScannedFile& file) {
               return std::any_of(file.steps.begin(), file.steps.end(),
                                  [&](const Step& step) { return step.*clock != files[0].steps[0].*clock; });
           });
}

/// Merges files that start at the same moment and hold disjoint particles.
void merge_parts(Files& files, const AreParts& are_parts) {
    Files merged;
    std::map<std::pair<std::optional<double>, std::optional<double>>, std::size_t> by_start;
    for (ScannedFile& file : files) {
        const std::pair start(file.steps[0].time, file.steps[0].number);
        const auto same_start = by_start.find(start);
        if (same_start == by_start.end() || (!start.first && !start.second) ||
            !are_parts(merged[same_start->second].steps[0], file.steps[0])) {
            by_start[start] = merged.size();
            merged.push_back(std::move(file));
            continue;
        }
        ScannedFile& whole = merged[same_start->second];
        std::map<decltype(start), const Step*> parts;
        for (const Step& step : file.steps) parts[{step.time, step.number}] = &step;
        std::vector<Step> shared;
        for (Step& step : whole.steps) {
            const auto part = parts.find({step.time, step.number});
            if (part == parts.end()) continue;
            step.parts.insert(step.parts.end(), part->second->parts.begin(), part->second->parts.end());
            shared.push_back(std::move(step));
        }
        if (shared.size() < std::max(whole.steps.size(), file.steps.size())) {
            whole.remarks.push_back(
                {fmt::format("the parts of this run have only {} in common, so the rest is left out",
                             counted(shared.size(), "step")),
                 file.path});
        }
        whole.steps = std::move(shared);
    }
    // A simulation that is killed may not have written every part of its last step.
    const auto parts_of = [&](std::size_t from_end) {
        return merged[merged.size() - from_end].steps.back().parts.size();
    };
    if (merged.size() > 1 && merged.size() < files.size() && merged.back().steps.size() == 1 &&
        parts_of(1) < parts_of(2)) {
        merged[0].remarks.push_back(
            {fmt::format("the last step has {} of {} parts, so it is left out", parts_of(1), parts_of(2)),
             merged.back().path});
        merged.pop_back();
    }
    files = std::move(merged);
}

/// Detects a run that stopped early, in a folder that still holds the last files of an older run.
void warn_of_leftovers(const Files& files, std::vector<Remark>& remarks) {
    constexpr std::int64_t second = 1'000'000'000;
    std::optional<FileStamp> first;
    std::int64_t newest = 0;
    for (std::size_t i = 0; files.size() > 1 && i < files.size(); ++i) {
        const std::optional<FileStamp> stamp = stamp_of(files[i].path);
        if (!stamp) continue;
        // Copying a folder shuffles the dates a little.
        if (first &&
            (stamp->modified_ns < first->modified_ns - second || stamp->modified_ns < newest - 60 * second)) {
            return remarks.push_back(
                {"this file is older than those of earlier steps, so it may be left over from another run",
                 files[i].path});
        }
        if (!first) first = stamp;
        newest = std::max(newest, stamp->modified_ns);
    }
}

/// The files' own times, in order. A file whose clock restarts is shifted to follow the previous file.
std::vector<double> times_by_clock(Files& files, Clock clock, std::vector<Remark>& remarks) {
    std::set<double> starts;
    for (const ScannedFile& file : files) starts.insert(*(file.steps[0].*clock));
    if (starts.size() == files.size()) {
        std::sort(files.begin(), files.end(), [&](const ScannedFile& a, const ScannedFile& b) {
            return a.steps[0].*clock < b.steps[0].*clock;
        });
    }
    std::vector<double> times;
    double shift = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const double start = *(files[i].steps[0].*clock);
        if (i > 0 && files[i - 1].steps.size() > 1 && start <= files[i - 1].steps[0].*clock) {
            const double spacing = times.back() - times[times.size() - 2];
            shift = times.back() + (spacing > 0 ? spacing : 1) - start;
            remarks.push_back(
                {fmt::format(
                     "time starts again at {} here, so this file is played after the one before, from {}",
                     format_number(start), format_number(start + shift)),
                 files[i].path});
        }
        for (const Step& step : files[i].steps) times.push_back(*(step.*clock) + shift);
    }
    return times;
}

std::vector<double> choose_times(Files& files, StepSeries& series) {
    std::size_t count = 0;
    for (const ScannedFile& file : files) count += file.steps.size();
    for (const Clock clock : {&Step::time, &Step::number}) {
        if (!(count == 1 ? all_have(files, clock) : clock_varies(files, clock))) continue;
        series.time_unit = clock == &Step::time ? files[0].time_unit : "step";
        return times_by_clock(files, clock, series.remarks);
    }
    const auto named = count == files.size() ? numbers_in_names(paths_of(files)) : std::nullopt;
    if (all_have(files, &Step::time) || all_have(files, &Step::number)) {
        series.remarks.push_back(
            {fmt::format("every step has the same time, so steps are numbered {} instead",
                         named ? "by their files' names" : "from 0"),
             files[0].path});
    }
    if (named) return *named;
    series.time_unit = "frame";
    std::vector<double> times(count);
    for (std::size_t i = 0; i < count; ++i) times[i] = static_cast<double>(i);
    return times;
}

}  // namespace

std::optional<Remark> truncation_remark(const ScannedFile& file, std::size_t whole_steps,
                                        bool may_be_truncated) {
    const Location where{.file = file.path, .line = file.truncated_at_line.value_or(0)};
    if (whole_steps == 0 || !may_be_truncated) {
        if (!file.truncated_at_line) throw Error("this file holds no step").at(where);
        if (file.format.empty()) throw Error("this file is empty").at(where);
        throw Error("the file ends inside its first step" + file.truncation_excerpt)
            .at(where)
            .hint("it may have been cut short");
    }
    if (!file.truncated_at_line) return std::nullopt;
    return Remark{fmt::format("the last step{} is cut short, so it is left out, after {}",
                              file.truncation_excerpt, counted(whole_steps, "whole step")),
                  where.file, where.line};
}

StepSeries join_files(std::vector<ScannedFile> files, const AreParts& are_parts) {
    StepSeries series;
    sort_by_name(files);
    check_truncation(files, series.remarks);
    for (ScannedFile& file : files) file.remarks.clear();
    merge_parts(files, are_parts);
    for (const ScannedFile& file : files)
        series.remarks.insert(series.remarks.end(), file.remarks.begin(), file.remarks.end());
    series.format = files[0].format;
    StepOrder order = order_steps(choose_times(files, series));
    warn_of_leftovers(files, series.remarks);

    std::vector<Step*> steps;
    for (ScannedFile& file : files) {
        for (Step& step : file.steps) steps.push_back(&step);
    }
    if (!order.repair.empty()) {
        const auto restart = std::adjacent_find(order.kept.begin(), order.kept.end(),
                                                [](std::size_t a, std::size_t b) { return b > a + 1; });
        const std::size_t winner =
            order.kept[0] > 0 || restart == order.kept.end() ? order.kept[0] : restart[1];
        series.remarks.push_back(
            {order.repair, files.size() > 1 ? steps[winner]->parts[0].path : files[0].path});
    }
    series.steps.reserve(order.kept.size());
    for (const std::size_t kept : order.kept) series.steps.push_back(std::move(*steps[kept]));
    series.times = std::move(order.times);
    return series;
}

std::optional<double> StreamClock::time_of(double stated, std::optional<double> number, std::string& repair) {
    const std::optional<double> before = std::exchange(last_stated_, stated);
    const std::optional<double> number_before = std::exchange(last_number_, number);
    if (!before) return stated;
    if (stated > *before) {
        spacing_ = stated - *before;
        has_advanced_ = true;
        return stated + shift_;
    }
    if (stated == *before && has_advanced_) return std::nullopt;
    if (!has_advanced_ && number_before && number > number_before) spacing_ = *number - *number_before;
    shift_ += *before + spacing_ - stated;
    if (!std::exchange(has_warned_, true)) {
        repair = fmt::format(
            "time {} at {}; a stream cannot take back what it has shown, so the later steps follow on",
            stated < *before ? "goes back" : "stands still", format_number(*before));
    }
    return stated + shift_;
}

}  // namespace oscar::formats
