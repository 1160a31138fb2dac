#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/particles/columns.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/row_scanner.hpp"
#include "formats/text/cells.hpp"
#include "geometry/chemistry/elements.hpp"

namespace oscar {
namespace {

bool is_count(std::string_view row) {
    return row.size() < 24 && lone_number(row);
}

class XyzScanner final : public RowScanner {
public:
    explicit XyzScanner(const DataFile& file) : RowScanner(file, "XYZ") {}

    std::optional<Step> next() override {
        if (!find_count()) return std::nullopt;
        Extent extent = begin_extent();
        if (!stream_.is_terminated()) return cut_short(extent);
        last_count_ = checked_atom_count(lone_number(line().text).value_or(NAN), line().locate());
        if (!stream_.next() || !stream_.is_terminated()) return cut_short(extent);
        std::string title(line().text);
        std::uint64_t title_line = line().number;
        // Where every other line is blank, the title comes later.
        bool has_first = false;
        if (trimmed(title).empty() && last_count_ > 0) {
            if (!stream_.next_with_content()) return cut_short(extent);
            has_first = is_xyz_row(line().text) || line().text.find("**") != std::string_view::npos ||
                        !stream_.is_terminated();
            if (!has_first) {
                title = line().text;
                title_line = line().number;
            }
        }
        if (!pass_rows(last_count_, has_first, is_count)) return cut_short(extent);
        extend(extent);
        extent.context = std::to_string(title_line - extent.first_line);
        has_whole_step_ = true;
        if (lower_case(title).find("properties") != std::string::npos) format = "extended XYZ";
        Step step{number_after(title, "Time"), number_after(title, "Timestep"), {extent}};
        if (!step.time) step.time = number_after(title, "t");
        for (const char* key : {"Step", "i"})
            step.number = step.number ? step.number : number_after(title, key);
        return step;
    }

private:
    bool find_count() {
        constexpr std::uint64_t longest_preamble = 20;
        while (stream_.next_with_content()) {
            if (lone_number(line().text)) return true;
            if (is_chatter() || line().text == "\x1A" ||
                (!has_whole_step_ && line().number < longest_preamble && !is_xyz_row(line().text)))
                continue;
            if (!has_whole_step_ && is_xyz_row(line().text) && split_words(line().text).size() > 5 &&
                is_digit(trimmed(line().text)[0]))
                throw line()
                    .error("this looks like Tinker's XYZ, which is not read")
                    .hint("convert it to PDB");
            throw line().error(has_whole_step_
                                   ? fmt::format("the step before this line announces {}, but has more rows",
                                                 counted(last_count_, "atom"))
                                   : "an XYZ file starts with its number of atoms, on a line of its own");
        }
        return false;
    }

    std::uint64_t last_count_ = 0;
};

/// The value of `key=value` or `key="a value"` in an extended title.
std::optional<std::string_view> value_of(std::string_view title, std::string_view key) {
    const std::string small = lower_case(title);
    for (std::size_t at = small.find(key); at != std::string::npos; at = small.find(key, at + 1)) {
        std::string_view rest = trimmed(title.substr(at + key.size()));
        if ((at > 0 && !is_blank(title[at - 1])) || !rest.starts_with('=')) continue;
        rest = trimmed(rest.substr(1));
        for (const auto& [open, close] :
             {std::pair("\"", "\""), {"'", "'"}, {"{", "}"}, {"[[", "]]"}, {"[", "]"}}) {
            if (rest.starts_with(open)) return rest.substr(1, rest.find(close, 1) - 1);
        }
        return take_word(rest);
    }
    return std::nullopt;
}

std::vector<std::string_view> items_of(std::string_view value) {
    std::vector<std::string_view> items;
    for (std::size_t at = value.find_first_not_of("[], \t"); at != std::string_view::npos;
         at = value.find_first_not_of("[], \t", at)) {
        items.push_back(value.substr(at, value.find_first_of("[], \t", at) - at));
        at += items.back().size();
    }
    return items;
}

std::optional<PeriodicCell> cell_in(const Line& title) {
    const auto numbers_of = [&](std::string_view key, std::size_t count) {
        std::vector<double> numbers;
        const auto value = value_of(title.text, key);
        for (const std::string_view item : items_of(value.value_or("")))
            numbers.push_back(title.number_in(item));
        if (value && numbers.size() != count)
            throw title.error(fmt::format("`{}` wants {} numbers", key, count), *value);
        return numbers;
    };
    const std::vector<double> n = numbers_of("lattice", 9);
    auto cell = n.empty()
                    ? std::nullopt
                    : PeriodicCell::of_edges(Mat3(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8]));
    if (!cell) return cell;
    if (const std::vector<double> origin = numbers_of("origin", 3); !origin.empty())
        cell->corner = {origin[0], origin[1], origin[2]};
    const std::vector<std::string_view> flags = items_of(value_of(title.text, "pbc").value_or(""));
    for (std::size_t axis = 0; axis < 3 && (flags.size() == 3 || flags.size() == 1); ++axis) {
        const char flag = flags[axis % flags.size()][0];
        cell->wraps[axis] = cell->wraps[axis] && std::string_view("Tt1").find(flag) != std::string_view::npos;
    }
    return cell;
}

/// The layout that a value such as `Properties=species:S:1:pos:R:3` describes.
ColumnPlan plan_from(std::string_view properties, const Line& title) {
    constexpr double widest = 10'000;
    const Cells parts = split_cells(properties, ':');
    if (parts.size() % 3 != 0)
        throw title.error("`Properties` wants a name, a type and a count for each", properties);
    ColumnPlan plan{.hides_components = true};
    for (std::size_t i = 0; i < parts.size(); i += 3) {
        std::string name(parts[i]);
        const std::string small = lower_case(name);
        if (small == "species" || small == "pos" || small == "id" || small == "type")
            name = small == "species" ? "name" : small;
        const double width = parse_number(parts[i + 2]).value_or(0);
        if (!(width >= 1 && width + static_cast<double>(plan.names.size()) <= widest))
            throw title.error("this is no count of columns", parts[i + 2]);
        for (int c = 1; c <= static_cast<int>(width); ++c) {
            plan.names.push_back(width == 1 ? name : fmt::format("{}[{}]", name, c));
            if (lower_case(parts[i + 1]) == "s" || lower_case(parts[i + 1]) == "l")
                plan.with_kinds.push_back(plan.names.back());
        }
    }
    plan.position = {plan.find("pos[1]"), plan.find("pos[2]"), plan.find("pos[3]")};
    if (plan.position[1] < 0) throw title.error("`Properties` has no `pos`", properties);
    plan.id = plan.find("id");
    if (std::count(plan.with_kinds.begin(), plan.with_kinds.end(), "id") > 0) plan.id = -1;
    return plan;
}

/// The layout of plain XYZ: a name, a position and any further numbers in the first row. Three make a vector.
ColumnPlan plain_plan(std::string_view row) {
    ColumnPlan plan{.names = {"name", "pos[1]", "pos[2]", "pos[3]"},
                    .position = {1, 2, 3},
                    .with_kinds = {"name"},
                    .hides_components = true};
    std::vector<std::string_view> words = split_words(row);
    std::size_t numbers = 4;
    while (numbers < words.size() && number_in_cell(words[numbers])) ++numbers;
    for (std::size_t i = 4; i < numbers; ++i)
        plan.names.push_back(numbers == 7 ? fmt::format("vector[{}]", i - 3)
                                          : fmt::format("column{}", i + 1));
    plan.allows_more = true;
    return plan;
}

ParticleSet read_xyz(const Extent& extent, const std::string& bytes, const WantedFields& wanted) {
    std::string_view rest = bytes;
    const auto title_offset = static_cast<std::uint64_t>(parse_number(extent.context).value_or(1));
    for (std::uint64_t i = 0; i < title_offset; ++i) take_line(rest);
    const Line title{take_line(rest), extent.first_line + title_offset, &extent.path};
    Lines lines(rest, extent.path, title.number + 1);
    const auto next_row = [&] {
        while (lines.next()) {
            if (trimmed(lines.line().text)[0] != '#') return true;
        }
        return false;
    };
    const bool has_row = next_row();
    const auto properties = value_of(title.text, "properties");
    WantedFields needed = wanted;
    if (needed) needed->insert(needed->end(), {"name", "Z"});
    ColumnReader reader(
        properties ? plan_from(*properties, title) : plain_plan(has_row ? lines.line().text : ""), needed,
        std::count(rest.begin(), rest.end(), '\n') + 1, rest.size());
    reader.add_lines(rest, extent.path, title.number + 1);
    ParticleSet atoms = reader.finish(extent);
    atoms.cell = cell_in(title);
    add_elements_from_symbols(
        atoms, title.text.find("Timestep") == std::string_view::npos);  // LAMMPS's numbers are types
    return atoms;
}

ScannerPtr scan_xyz(const DataFile& file) {
    return std::make_unique<XyzScanner>(file);
}

}  // namespace

bool is_xyz_row(std::string_view line) {
    const std::vector<std::string_view> words = split_words(line);
    for (std::size_t i = 1; i + 2 < words.size() && i < 4; ++i) {
        if (number_in_cell(words[i]) && number_in_cell(words[i + 1]) && number_in_cell(words[i + 2]))
            return line.find('=') == std::string_view::npos;
    }
    return false;
}

const Dialect xyz{'x', scan_xyz, read_xyz};

}  // namespace oscar
