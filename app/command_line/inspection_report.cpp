#include "app/command_line/inspection_report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace oscar::app {
namespace {

using Json = nlohmann::ordered_json;

std::string format_short(double number) {
    return fmt::format("{:.7g}", number + 0.0);
}

std::string format_range(double low, double high) {
    if (low != high && high - low < 1e-5 * std::abs(high))
        return fmt::format("{:.15g} to {:.15g}", low, high);
    return low == high ? format_short(low) : format_short(low) + " to " + format_short(high);
}

/// Blanks control characters, so that text from a data file cannot send escape codes to the terminal.
std::string printable(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](char byte) { return byte == 0x7F || (byte >= 0 && byte < ' '); }, ' ');
    return text;
}

std::string values_of(const formats::Inspection::Column& field) {
    constexpr std::size_t max_listed = 12;
    if (field.kinds.size() > max_listed)
        return fmt::format("{} and {} more",
                           joined({field.kinds.begin(), field.kinds.begin() + max_listed}, " "),
                           field.kinds.size() - max_listed);
    if (!field.kinds.empty()) return joined(field.kinds, " ");
    if (field.range.empty()) return "no numbers";
    return format_range(field.range.low, field.range.high) + (field.unit.empty() ? "" : " " + field.unit) +
           (field.components > 1 ? fmt::format(" (magnitude of {} components)", field.components) : "") +
           (field.on == "cell" ? " (on cells)" : "");
}

/// Whole numbers are written without a point.
Json number_in_json(double number) {
    return number == std::floor(number) && std::abs(number) < 1e15 ? Json(static_cast<std::int64_t>(number))
                                                                   : Json(number);
}

Json in_json(const Vec3& vector) {
    return {vector.x, vector.y, vector.z};
}

}  // namespace

std::string inspection_as_text(const formats::Inspection& found) {
    std::string text;
    const auto add = [&](const std::string& label, const std::string& value) {
        text += printable(fmt::format("{:<11} {}", label, value)) + "\n";
    };
    add("kind", fmt::format("{} ({})", found.kind, found.format));
    const std::vector<double>& times = found.played_times.empty() ? found.times : found.played_times;
    const std::string unit = found.time_unit.empty() ? "" : fmt::format(" ({})", found.time_unit);
    add("steps", times.size() == 1 ? "1"
                                   : fmt::format("{}, at times {}{}", times.size(),
                                                 format_range(times.front(), times.back()), unit));
    if (times.size() > 1 && found.kind != "table")
        text += fmt::format("\nstep {}, at time {}:\n", found.step, format_short(times[found.step]));
    if (found.kind != "table") add("points", std::to_string(found.points));
    if (found.cells > 0) add("cells", std::to_string(found.cells));
    for (const auto& [name, value] : found.measures) add(name, format_short(value));
    for (int axis = 0; axis < 3 && !found.bounds.empty(); ++axis)
        add(std::string(1, "xyz"[axis]), format_range(found.bounds.low[axis], found.bounds.high[axis]));
    if (const auto& box = found.box) {
        add("box",
            fmt::format("{} x {} x {}, with angles {:.5g}, {:.5g}, {:.5g}", format_short(box->lengths().x),
                        format_short(box->lengths().y), format_short(box->lengths().z), box->angles().x,
                        box->angles().y, box->angles().z));
    }
    if (!found.parts.empty())
        add(found.kind == "model" ? "parts" : (found.kind == "take" ? "actors" : "link names"),
            values_of({.kinds = found.parts}));
    if (!found.fields.empty())
        text +=
            found.kind == "table" ? "\ncolumns:\n" : (found.kind == "robot" ? "\njoints:\n" : "\nfields:\n");
    for (const formats::Inspection::Column& field : found.fields) add(field.name, values_of(field));
    return text;
}

std::string inspection_as_json(const formats::Inspection& found) {
    Json all{{"kind", found.kind},
             {"format", found.format},
             {"steps", found.times.size()},
             {"times", found.times}};
    if (!found.played_times.empty()) all["played_times"] = found.played_times;
    all["time_unit"] = found.time_unit;
    all["step"] = found.step;
    all["points"] = found.points;
    all["cells"] = found.cells;
    const auto& [low, high] = found.bounds;
    all["bounds"] = found.bounds.empty() ? Json() : Json{low.x, high.x, low.y, high.y, low.z, high.z};
    for (const auto& [name, value] : found.measures) all[name] = number_in_json(value);
    if (const auto& box = found.box)
        all["box"] = {{"origin", in_json(box->corner)},
                      {"lengths", in_json(box->lengths())},
                      {"angles", in_json(box->angles())}};
    if (!found.parts.empty()) all["parts"] = found.parts;
    all["fields"] = Json::array();
    for (const formats::Inspection::Column& field : found.fields) {
        Json one{{"name", field.name}, {"on", field.on}, {"components", field.components}};
        one["range"] = field.range.empty() ? Json() : Json{field.range.low, field.range.high};
        if (!field.unit.empty()) one["unit"] = field.unit;
        if (!field.kinds.empty()) one["kinds"] = field.kinds;
        all["fields"].push_back(std::move(one));
    }
    return all.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace oscar::app
