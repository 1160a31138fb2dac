#include "liaisons/models/formats/universal_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "liaisons/text/lines.hpp"

namespace oscar {
namespace {

bool is_delimiter(std::string_view line) {
    return trimmed(line) == "-1" && line.find('-') < 6;
}

/// The records of one data set.
class Records {
public:
    explicit Records(Lines& lines) : lines_(lines) {}

    /// Goes to the next line. False at the end of the set.
    bool next() {
        if (!lines_.next())
            throw line().error("the file ends inside a data set").hint("it may have been cut short");
        rest_ = line().text;
        return !is_delimiter(rest_);
    }
    void need_line() {
        if (!next()) throw line().error("the data set ends inside a record");
    }
    /// From a line that may be blank, as a name is.
    std::string take_title() {
        std::string_view ahead = lines_.rest();
        if (!ahead.empty() && trimmed(take_line(ahead)).empty()) return "";
        need_line();
        return std::string(trimmed(std::exchange(rest_, {})));
    }
    double take() {
        if (trimmed(rest_).empty()) need_line();
        rest_ = trimmed(rest_);
        // A number that fills its column touches the one before.
        std::size_t end = 1;
        while (end < rest_.size() && !is_blank(rest_[end]) &&
               !(rest_[end] == '-' && is_digit(rest_[end - 1]) && rest_.find('.', end) < end + 3))
            ++end;
        const std::string_view word = rest_.substr(0, end);
        rest_.remove_prefix(end);
        return line().number_in(word);
    }
    std::int64_t whole() {
        const double number = take();
        if (number != std::floor(number) || std::abs(number) > 1e10)
            throw line().error("a whole number belongs here, not " + std::to_string(number));
        return static_cast<std::int64_t>(number);
    }
    void skip(int count) {
        while (count-- > 0) take();
    }
    const Line& line() const { return lines_.line(); }

private:
    Lines& lines_;
    std::string_view rest_;
};

void read_nodes(Records& records, UniversalFile& mesh) {
    while (records.next()) {
        const std::int64_t id = records.whole();
        records.skip(3);
        mesh.nodes[id] = Vec3{records.take(), records.take(), records.take()};
    }
}

void read_elements(Records& records, std::int64_t set, UniversalFile& mesh) {
    constexpr std::int64_t last_beam = 32;
    while (records.next()) {
        UniversalFile::Element element{.id = records.whole(), .line = records.line().number};
        if (set == 71) records.skip(1);
        element.type = static_cast<int>(std::clamp<std::int64_t>(records.whole(), 0, 100'000));
        records.skip(set == 780 ? 5 : 3);
        const std::int64_t count = records.whole();
        if (set != 71 && element.type <= last_beam) records.need_line();  // its orientation and sections
        records.need_line();
        while (std::ssize(element.nodes) < count) element.nodes.push_back(records.whole());
        mesh.elements.push_back(std::move(element));
    }
}

void read_groups(Records& records, std::int64_t set, UniversalFile& mesh) {
    constexpr std::int64_t node_code = 7;
    constexpr std::int64_t element_code = 8;
    while (records.next()) {
        records.skip(set == 752 || set == 2417 ? 5 : 7);
        const std::int64_t count = records.whole();
        UniversalFile::Group& group = mesh.groups.emplace_back(UniversalFile::Group{records.take_title()});
        for (std::int64_t i = 0; i < count; ++i) {
            const std::int64_t code = records.whole();
            const std::int64_t id = records.whole();
            if (set >= 2435) records.skip(2);
            if (code == node_code || code == element_code)
                (code == node_code ? group.nodes : group.elements).push_back(id);
        }
    }
}

void read_trace_line(Records& records, UniversalFile& mesh) {
    records.need_line();
    records.skip(1);
    const std::int64_t count = records.whole();
    records.take();
    records.take_title();
    std::int64_t before = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t node = records.whole();  // 0 lifts the pen
        if (before != 0 && node != 0)
            mesh.trace_lines.push_back({0, 11, {before, node}, records.line().number});
        before = node;
    }
}

}  // namespace

UniversalFile UniversalFile::read(const ModelFile& file) {
    const std::string& text = file.bytes;
    UniversalFile mesh;
    Lines lines(text, file.path);
    Records records(lines);
    while (lines.next() && trimmed(lines.line().text) != "\x1A") {
        if (!is_delimiter(lines.line().text))
            throw lines.line().error("a data set of a universal file starts with -1");
        if (!records.next()) continue;
        std::string_view heading = lines.line().text;
        std::string_view number = take_word(heading);
        if (number.ends_with('b')) {
            // Binary measurements, which no line end follows.
            while (lines.next() && !trimmed(lines.line().text).ends_with("    -1") &&
                   !is_delimiter(lines.line().text)) {
            }
            continue;
        }
        const auto set = static_cast<std::int64_t>(std::clamp(lines.line().number_in(number), 0.0, 1e6));
        const auto is_one_of = [&](std::initializer_list<std::int64_t> sets) {
            return std::ranges::count(sets, set) > 0;
        };
        if (is_one_of({15, 781, 2411})) {
            read_nodes(records, mesh);
        } else if (is_one_of({71, 780, 2412})) {
            read_elements(records, set, mesh);
        } else if (is_one_of({752, 2417, 2429, 2430, 2432, 2435, 2452, 2467, 2477})) {
            read_groups(records, set, mesh);
        } else {
            if (set == 82) read_trace_line(records, mesh);
            while (records.next()) {
            }
        }
    }
    if (mesh.nodes.empty())
        throw Error("this universal file has no nodes").hint("they are in data sets 2411, 781 or 15");
    return mesh;
}

}  // namespace oscar
