#include "liaisons/common/starter.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "classes/data/liaison.hpp"
#include "stage/step_gap.hpp"

namespace oscar::liaisons {
void Starter::add_field_list_comment(const std::vector<std::string>& names, const std::string& uses) {
    constexpr std::size_t max_listed = 30;
    constexpr std::size_t max_line_width = 100;
    if (names.empty()) return;
    comments.push_back(fmt::format("For {}, it has:", uses));
    comments.emplace_back(" ");
    for (const std::string& one : std::span(names).first(std::min(names.size(), max_listed))) {
        if (comments.back().size() > 1 && comments.back().size() + one.size() > max_line_width)
            comments.emplace_back(" ");
        comments.back() += ' ' + quote(one);
    }
    if (names.size() > max_listed) comments.back() += " and more";
}

bool Starter::play(const classes::Liaison& data, const std::string& time_unit) {
    const std::span<const double> times = data.known_times();
    return play(times, data.is_open(), time_unit);
}

bool Starter::play(std::span<const double> times, bool is_stream, const std::string& time_unit) {
    constexpr double min_seconds = 4;
    constexpr double max_seconds = 30;
    if (times.size() < 2 && !is_stream) return false;

    lines.push_back(fmt::format("LABEL new: clock clock= {};", name));
    std::string start;
    if (!is_stream && step_before_gap(times) == 0U) {
        lines.emplace_back("-- Its first step lies long before the others, so it is held, and not blended.");
        lines.push_back(fmt::format("PLAY new: opening liaison= {0} from= {1} to= {1} duration= 1;", name,
                                    times.front()));
        cues.emplace_back("opening");
        times = times.subspan(1);
        start = fmt::format(" from= {} after: opening", times.front());
    }
    const auto steps = static_cast<double>(times.size());
    const bool is_timed = time_unit == "s" || time_unit == "ms" || time_unit == "us";
    const double span =
        (times.back() - times.front()) * (time_unit == "ms" ? 1e-3 : (time_unit == "us" ? 1e-6 : 1));
    std::string duration_setting;
    if (is_stream) {
        lines.emplace_back("-- One step a frame, until the stream ends.");
    } else if (is_timed && span >= 1 && span <= 2 * max_seconds) {
        lines.emplace_back("-- As long as it really took.");
        duration_setting = fmt::format(" duration= {:.3g}", span);
    } else {
        lines.emplace_back(
            "-- From the first step to the last. With no duration, it shows one step a frame.");
        duration_setting =
            fmt::format(" duration= {:.0f}",
                        std::clamp(std::max(steps / default_fps, std::min(steps / 4, 2 * min_seconds)),
                                   min_seconds, max_seconds));
    }
    lines.push_back(fmt::format("PLAY new: run liaison= {}{}{};", name, start, duration_setting));
    cues.emplace_back("run");
    return true;
}

void Starter::add_orbit() {
    lines.emplace_back("-- The camera goes once round it.");
    lines.emplace_back("ORBIT new: turn duration= 6;");
    cues.emplace_back("turn");
}

std::string Starter::script(const std::string& source) const {
    std::string text;
    for (const std::string& comment : comments) text += "-- " + comment + "\n";
    text += source + (settings.empty() ? "" : " " + settings) + ";\n";
    for (const std::string& line : lines) text += line + "\n";
    const std::string listed = cues.size() == 1 ? cues[0] : "(" + joined(cues) + ")";
    return fmt::format("{}SCENE new: film{}{}{} start!;\n", text, scene_settings,
                       up.empty() ? "" : " up= " + quote(up), cues.empty() ? "" : " cues= " + listed);
}

}  // namespace oscar::liaisons
