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
#include "stage/data/field_kinds.hpp"

namespace oscar::formats {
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
        if (!stream_->is_terminated()) return mark_truncated(extent);
        last_count_ = checked_atom_count(lone_number(line().text).value_or(NAN), line().locate());
        if (!stream_->next() || !stream_->is_terminated()) return mark_truncated(extent);
        std::string title(line().text);
        std::uint64_t title_line = line().number;
        // Where every other line is blank, the title comes later.
        bool has_first = false;
        if (trimmed(title).empty() && last_count_ > 0) {
            if (!stream_->next_with_content()) return mark_truncated(extent);
            has_first = is_xyz_row(line().text) || line().text.find("**") != std::string_view::npos ||
                        !stream_->is_terminated();
            if (!has_first) {
                title = line().text;
                title_line = line().number;
            }
        }
        if (!skip_rows(last_count_, has_first, is_count)) return mark_truncated(extent);
        extend(extent);
        extent.context = std::to_string(title_line - extent.first_line);
        has_complete_step_ = true;
        if (lower_case(title).find("properties") != std::string::npos) format = "extended XYZ";
        Step step{number_after(title, "Time"), number_after(title, "Timestep"), {extent}};
        if (!step.time) step.time = number_after(title, "t");
        for (const char* key : {"Step", "i"})
            step.number = step.number ? step.number : number_after(title, key);
        return step;
    }

private:
    bool find_count() {
        constexpr std::uint64_t max_preamble_lines = 20;
        while (stream_->next_with_content()) {
            if (lone_number(line().text)) return true;
            if (is_console_output() || line().text == "\x1A" ||
                (!has_complete_step_ && line().number < max_preamble_lines && !is_xyz_row(line().text)))
                continue;
            if (!has_complete_step_ && is_xyz_row(line().text) && split_words(line().text).size() > 5 &&
                is_digit(trimmed(line().text)[0]))
                throw line()
                    .error("this looks like Tinker's XYZ, which is not read")
                    .hint("convert it to PDB");
            throw line().error(has_complete_step_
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
    const std::string lower = lower_case(title);
    for (std::size_t at = lower.find(key); at != std::string::npos; at = lower.find(key, at + 1)) {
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

std::optional<PeriodicCell> parse_lattice(const Line& title) {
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
ColumnLayout layout_from_properties(std::string_view properties, const Line& title) {
    constexpr double max_columns = 10'000;
    const Cells parts = split_cells(properties, ':');
    if (parts.size() % 3 != 0)
        throw title.error("`Properties` wants a name, a type and a count for each", properties);
    ColumnLayout layout{.hides_components = true};
    for (std::size_t i = 0; i < parts.size(); i += 3) {
        std::string name(parts[i]);
        const std::string lower = lower_case(name);
        if (lower == "species" || lower == "pos" || lower == "id" || lower == "type")
            name = lower == "species" ? "name" : lower;
        const double width = parse_number(parts[i + 2]).value_or(0);
        if (!(width >= 1 && width + static_cast<double>(layout.names.size()) <= max_columns))
            throw title.error("this is no count of columns", parts[i + 2]);
        for (int c = 1; c <= static_cast<int>(width); ++c) {
            layout.names.push_back(width == 1 ? name : fmt::format("{}[{}]", name, c));
            if (lower_case(parts[i + 1]) == "s" || lower_case(parts[i + 1]) == "l")
                layout.categorical.push_back(layout.names.back());
            if (lower_case(parts[i + 1]) == "r") layout.real.push_back(layout.names.back());
        }
    }
    layout.position = {layout.find("pos[1]"), layout.find("pos[2]"), layout.find("pos[3]")};
    if (layout.position[1] < 0) throw title.error("`Properties` has no `pos`", properties);
    layout.id = layout.find("id");
    const auto other_id = std::ranges::find_if(layout.names, [&](const std::string& name) {
        // ASE's `tags` are no ids.
        return is_particle_id_name(name) && !name.starts_with("tag") &&
               std::ranges::count(layout.real, name) == 0;
    });
    if (layout.id < 0 && other_id != layout.names.end()) layout.id = layout.find(*other_id);
    if (layout.id >= 0 && std::ranges::count(layout.categorical, layout.names[layout.id]) > 0) layout.id = -1;
    return layout;
}

/// The layout of plain XYZ: a name, a position and any further numbers in the first row. Three make a vector.
ColumnLayout plain_layout(std::string_view row) {
    ColumnLayout layout{.names = {"name", "pos[1]", "pos[2]", "pos[3]"},
                        .position = {1, 2, 3},
                        .categorical = {"name"},
                        .hides_components = true};
    std::vector<std::string_view> words = split_words(row);
    std::size_t numbers = 4;
    while (numbers < words.size() && number_in_cell(words[numbers])) ++numbers;
    for (std::size_t i = 4; i < numbers; ++i)
        layout.names.push_back(numbers == 7 ? fmt::format("vector[{}]", i - 3)
                                            : fmt::format("column{}", i + 1));
    layout.allows_extra_columns = true;
    return layout;
}

/// Any of them may tell the elements.
constexpr std::array element_columns{"name", "Z", "element"};

ParticleSet read_xyz(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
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
    geometry::WantedFields needed = wanted;
    if (needed) needed->insert(needed->end(), element_columns.begin(), element_columns.end());
    const ColumnLayout layout = properties ? layout_from_properties(*properties, title)
                                           : plain_layout(has_row ? lines.line().text : "");
    const auto parse = [&](RowParser& rows, std::string_view text, std::uint64_t first_line) {
        rows.add_lines(text, extent.path, first_line);
    };
    ParticleSet atoms =
        ColumnReader(layout, needed)
            .read({split_at_line_ends(rest), title.number + 1, layout.names.size()}, extent, parse);
    atoms.cell = parse_lattice(title);
    geometry::add_elements_from_symbols(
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

const Dialect xyz{'x', scan_xyz, read_xyz,
                  [](const std::string& field) { return std::ranges::count(element_columns, field) == 0; }};

}  // namespace oscar::formats
