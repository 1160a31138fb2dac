#include "liaisons/intake/pose_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/input/file_series.hpp"
#include "formats/mechanisms/pose_log.hpp"
#include "liaisons/common/starter.hpp"
#include "parser/lexical.hpp"

namespace oscar::liaisons {
namespace {

/// Returns no logs unless every file is a pose log.
std::vector<formats::PoseLog> pose_logs_in(const std::vector<std::string>& paths) {
    const auto is_log = [](const std::string& path) {
        return std::filesystem::is_regular_file(path) &&
               formats::FileKind::of(formats::DataFile(path, true)).reader == "POSES";
    };
    if (!std::ranges::all_of(paths, is_log)) return {};
    Notices silent_notices;  // the script reads them again
    std::vector<formats::PoseLog> logs;
    for (const std::string& path : paths) {
        const auto only = [&](std::size_t index) {
            return index == 0 ? std::optional(formats::DataFile(path, true)) : std::nullopt;
        };
        logs.push_back(formats::read_poses(only, false, silent_notices)->log());
    }
    return logs;
}

Range time_covered_by(const formats::PoseLog& log) {
    const auto origin = static_cast<double>(log.clock_origin.value_or(0));
    return {origin + log.times.front(), origin + log.times.back()};
}

/// Whether two logs overlap by more than half of the shorter. A restarted run overlaps much less.
bool cover_the_same_time(const std::vector<formats::PoseLog>& logs) {
    std::vector<Range> spans(logs.size());
    std::ranges::transform(logs, spans.begin(), time_covered_by);
    std::ranges::sort(spans, {}, &Range::low);
    return std::ranges::adjacent_find(spans, [](const Range& a, const Range& b) {
               return 2 * (std::min(a.high, b.high) - b.low) > std::min(a.high - a.low, b.high - b.low);
           }) != spans.end();
}

}  // namespace

std::optional<std::string> script_of_paths(const InputFiles& inputs) {
    if (inputs.is_growing) return std::nullopt;
    const std::vector<std::string> paths = formats::expand_patterns(inputs.files);
    const std::vector<formats::PoseLog> logs =
        paths.size() > 1 ? pose_logs_in(paths) : std::vector<formats::PoseLog>();
    if (!cover_the_same_time(logs)) return std::nullopt;
    const std::vector<std::string>& names =
        inputs.script_names.size() == paths.size() ? inputs.script_names : paths;

    constexpr std::array colors{"tomato", "dodgerblue", "gold", "mediumseagreen", "orchid", "silver"};
    Bounds all;
    Range played;
    for (const formats::PoseLog& log : logs) {
        for (const Vec3& position : log.positions) all.add(position);
    }
    const double size = all.radius() > 0 ? all.radius() / 8 : 1;
    Starter script{.up = logs[0].is_kitti ? "-y" : "z"};
    script.comments = {"These logs cover the same time, so each is a path of its own."};
    std::vector<std::string> readers;
    for (std::size_t i = 0; i < logs.size(); ++i) {
        played.add(time_covered_by(logs[i]));
        const char* color = colors.at(i % colors.size());
        readers.push_back(fmt::format("log{}", i + 1));
        script.lines.push_back(
            fmt::format("POSES new: {} file= {} actor= body{};", readers.back(), quote(names[i]), i + 1));
        script.lines.push_back(
            fmt::format("ACTOR new: body{} modeler= [BOX new! size= ({:.2g}, {:.2g}, {:.2g})] color= \"{}\";",
                        i + 1, size, size / 2, size / 5, color));
        script.lines.push_back(fmt::format("TRAIL new! of= body{};", i + 1));
        script.lines.push_back(
            fmt::format("LABEL new! text= {} color= \"{}\" corner= \"top_left\" position= (0.026, {:.3g});",
                        quote(std::filesystem::path(names[i]).filename().string()), color,
                        0.13 + 0.07 * static_cast<double>(i)));
    }
    const double span = played.high - played.low;
    const bool is_real_time = !logs[0].counts_frames && span >= 1 && span <= 60;
    const auto earliest =
        std::ranges::min_element(logs, {}, [](const auto& log) { return time_covered_by(log).low; });
    script.lines.push_back(fmt::format("LABEL new: clock clock= {};", readers[earliest - logs.begin()]));
    script.lines.push_back(fmt::format("PLAY new: run liaison= ({}) duration= {:.3g};", joined(readers),
                                       is_real_time ? span : 20));
    script.cues = {"run"};
    const std::string first = script.lines.front();
    script.lines.erase(script.lines.begin());
    return script.script(first.substr(0, first.size() - 1));
}

}  // namespace oscar::liaisons
