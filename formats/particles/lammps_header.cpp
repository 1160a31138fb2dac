#include "formats/particles/lammps_header.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "formats/particles/dialects.hpp"

namespace oscar::formats {
namespace {

std::vector<double> next_numbers(Lines& lines, std::size_t count) {
    if (!lines.next()) throw lines.line().error("the header ends too early");
    std::string_view rest = lines.line().text;
    std::vector<double> numbers(count);
    for (double& number : numbers) number = lines.line().number_in(take_word(rest));
    return numbers;
}

std::optional<PeriodicCell> read_cell(Lines& lines, const std::string& item) {
    const bool has_vectors = item.find("abc") != std::string::npos;
    const bool is_tilted = item.find("xy") != std::string::npos;
    PeriodicCell cell;
    Mat3 rows(0);
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> row = next_numbers(lines, has_vectors ? 4 : 2 + (is_tilted ? 1 : 0));
        row.resize(4);
        rows[axis] = {row[0], row[1], row[2]};
        cell.corner[axis] = row[3];
    }
    if (has_vectors) {
        cell.edges = rows;
    } else {
        // The rows are the box that bounds the cell, and its tilts.
        const double xy = rows[0].z;
        const double xz = rows[1].z;
        const double yz = rows[2].z;
        cell.corner = {rows[0].x - std::min({0.0, xy, xz, xy + xz}), rows[1].x - std::min(0.0, yz),
                       rows[2].x};
        const Vec3 far(rows[0].y - std::max({0.0, xy, xz, xy + xz}), rows[1].y - std::max(0.0, yz),
                       rows[2].y);
        const Vec3 size = far - cell.corner;
        cell.edges = Mat3({size.x, 0, 0}, {xy, size.y, 0}, {xz, yz, size.z});
    }
    // Old files do not say which sides are periodic; LAMMPS's default is all.
    const std::vector<std::string_view> words = split_words(item);
    const bool has_flags = words.size() >= 5 && words.back() != "yz" && words.back().size() == 2;
    std::optional<PeriodicCell> result = PeriodicCell::of_edges(cell.edges);
    if (!result) return result;
    result->corner = cell.corner;
    for (std::size_t axis = 0; axis < 3 && has_flags; ++axis)
        result->wraps[axis] = result->wraps[axis] && words[words.size() - 3 + axis] == "pp";
    return result;
}

}  // namespace

std::optional<std::string> dump_item(std::string_view line) {
    constexpr std::string_view mark = "item:";
    line = trimmed(line);
    if (line.empty() || (line[0] != 'I' && line[0] != 'i') || lower_case(line.substr(0, mark.size())) != mark)
        return std::nullopt;
    const std::vector<std::string_view> words = split_words(line.substr(mark.size()));
    return lower_case(joined({words.begin(), words.end()}, " "));
}

DumpHeader DumpHeader::read(Lines& lines) {
    DumpHeader header;
    bool has_count = false;
    while (lines.next()) {
        const std::string item = dump_item(lines.line().text).value_or("");
        // A corrupt item would be skipped with its box or time, and a corrupt `z` would look like a 2-D run.
        if (has_control_character(lines.line().text))
            throw lines.line().error("this line is damaged: it holds a control character");
        if (item == "timestep") header.timestep = next_numbers(lines, 1)[0];
        if (item == "units" && lines.next()) header.units = lower_case(trimmed(lines.line().text));
        if (item.starts_with("number of entries"))
            throw lines.line()
                .error("this is a `dump local`, which holds no atoms")
                .hint("use `dump atom` or `dump custom`");
        if (item == "time") header.time = next_numbers(lines, 1)[0];
        if (item.starts_with("box bounds")) header.cell = read_cell(lines, item);
        if (item == "number of atoms") {
            const double count = next_numbers(lines, 1)[0];
            header.atoms = checked_atom_count(count, lines.line().locate());
            has_count = true;
        }
        if (!item.starts_with("atoms")) continue;
        if (!has_count) throw lines.line().error("`ITEM: NUMBER OF ATOMS` is missing before this");
        const std::vector<std::string_view> words =
            split_words(lines.line().text.substr(lines.line().text.find(':') + 1));
        for (std::size_t i = 1; i < words.size(); ++i) {
            // The names of a user's computes and variables keep their case.
            header.columns.push_back(words[i].find('_') != std::string_view::npos ? std::string(words[i])
                                                                                  : lower_case(words[i]));
        }
        if (header.columns.empty()) header.columns = {"id", "type", "xs", "ys", "zs"};
        return header;
    }
    throw lines.line().error("this step has no `ITEM: ATOMS`");
}

std::optional<std::size_t> DumpHeader::column(std::string_view name) const {
    const auto found = std::find(columns.begin(), columns.end(), name);
    return found != columns.end() ? std::optional<std::size_t>(found - columns.begin()) : std::nullopt;
}

}  // namespace oscar::formats
