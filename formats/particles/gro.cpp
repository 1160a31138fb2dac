#include <fmt/core.h>

#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/particles/atom_label_fields.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/pdb_numbers.hpp"
#include "formats/particles/row_scanner.hpp"
#include "formats/particles/step_arrays.hpp"

namespace oscar::formats {
namespace {

constexpr std::size_t labels_width = 20;
constexpr std::size_t first_point = labels_width + 4;

/// A row's fixed columns. One that has lost its leading blanks is lined up again by its first decimal point.
struct GroRow {
    std::string_view text;
    std::size_t missing_indent = 0;
    std::size_t width = 0;  ///< The width of each number; 0 if this is not a GRO row.

    explicit GroRow(std::string_view line) : text(line) {
        const std::size_t point = line.find('.', labels_width - 1);
        const std::size_t second = line.find('.', point + 1);
        if (point > first_point || second == std::string_view::npos) return;
        missing_indent = first_point - point;
        if (second - point >= 6 && line.find('.', second + 1) == 2 * second - point && missing_indent < 5)
            width = second - point;
    }
    std::string_view cell(std::size_t begin, std::size_t length) const {
        const std::size_t from = std::min(std::max(begin, missing_indent) - missing_indent, text.size());
        return trimmed(text.substr(from, begin + length - missing_indent - from));
    }
    std::string_view number(std::size_t index) const { return cell(labels_width + index * width, width); }
};

bool is_box_line(std::string_view line) {
    const std::vector<std::string_view> words = split_words(line);
    return (words.size() == 3 || words.size() == 9) && words[0].find('.') != std::string_view::npos &&
           std::all_of(words.begin(), words.end(),
                       [](std::string_view word) { return parse_number(word).has_value(); });
}

bool ends_rows(std::string_view line) {
    return line.find('.') < labels_width - 5 && is_box_line(line);
}

class GroScanner final : public RowScanner {
public:
    explicit GroScanner(const DataFile& file) : RowScanner(file, "GRO") { time_unit = "ps"; }

    std::optional<Step> next() override {
        constexpr std::uint64_t max_title_lines = 20;
        if (!stream_->next_with_content() || line().text == "\x1A") return std::nullopt;
        const Extent step_extent = begin_extent();
        // The title may be blank or a number, so the count is the last number before the rows.
        std::string title;
        std::optional<double> count;
        Location count_location;
        while (!count || (*count != 0 && lone_number(line().text)) ||
               (*count == 0 && !is_box_line(line().text))) {
            if (!stream_->is_terminated()) return mark_truncated(step_extent);
            if (line().number > step_extent.first_line + max_title_lines || is_gro_row(line().text))
                throw line().error("the number of atoms is missing before this line");
            if (const auto number = lone_number(line().text)) {
                count = number;
                count_location = line().locate();
            } else {
                title = line().text;
            }
            if (!stream_->next_with_content()) return mark_truncated(step_extent);
        }
        const std::uint64_t atoms = checked_atom_count(*count, count_location);
        Extent extent = begin_extent();
        if (atoms > 0 && (!skip_rows(atoms, true, ends_rows) || !stream_->next_with_content()))
            return mark_truncated(step_extent);
        if (!stream_->is_terminated() &&
            (line().text.size() < box_length_ || split_words(line().text).size() < 3))
            return mark_truncated(step_extent);
        if (is_gro_row(line().text) && !is_box_line(line().text))
            throw line().error(
                fmt::format("this step announces {}, but has more rows", counted(atoms, "atom")));
        box_length_ = trimmed(line().text).end() - line().text.begin();
        extend(extent);
        has_complete_step_ = true;
        return Step{number_after(title, "t"), number_after(title, "Step"), {extent}};
    }

private:
    std::size_t box_length_ = 0;
};

std::optional<PeriodicCell> parse_box(const Line& line) {
    std::vector<std::string_view> words = split_words(line.text);
    constexpr std::size_t width = 10;  // numbers that fill this width touch
    const std::size_t length = trimmed(line.text).end() - line.text.begin();
    if (!is_box_line(line.text) && (length == 3 * width || length == 9 * width)) {
        words.clear();
        for (std::size_t at = 0; at < length; at += width)
            words.push_back(trimmed(line.text.substr(at, width)));
    }
    if (words.size() != 3 && words.size() != 9)
        throw line.error("the box that ends a step wants three numbers or nine");
    std::array<double, 9> n{};
    for (std::size_t i = 0; i < words.size(); ++i) n[i] = line.number_in(words[i]) * angstroms_per_nm;
    return PeriodicCell::of_edges(Mat3(n[0], n[3], n[4], n[5], n[1], n[6], n[7], n[8], n[2]));
}

/// Reads the rows of one step.
class GroReader {
public:
    GroReader(const Extent& extent, std::string_view rows, bool wants_velocities)
        : extent_(extent),
          blocks_(split_at_line_ends(rows), extent.first_line, labels_width),
          usual_width_(GroRow(take_line(rows)).width),
          points_(blocks_),
          labels_(blocks_.all().size()),
          velocities_(wants_velocities ? labels_.size() : 0) {}

    ParticleSet read(std::string_view last_line) {
        Buffer<float> residue_numbers;
        residue_numbers.reserve(blocks_.capacity());
        OverflowingCounter residues(5, 1);
        const auto count_residues = [&](const TextBlock& block) {
            for_each_row(block, [&](const GroRow& row, const Line& /*line*/) {
                residue_numbers.push_back(static_cast<float>(residues.next(row.cell(0, 5)).value_or(0)));
            });
        };
        blocks_.parse([&](TextBlock& block) { parse(block); }, count_residues);
        ParticleSet atoms = particles_in_rows(points_.finish(extent_), extent_);
        Lines box(last_line, extent_.path, blocks_.end_line());
        box.next();
        atoms.cell = cell_fitted_to_atoms(parse_box(box.line()), atoms.bounds());
        if (residue_numbers.size() != atoms.points.size()) throw changed_while_read().at(extent_.location());
        AtomLabelFields::add_to(atoms, labels_, std::move(residue_numbers));
        if (!std::ranges::all_of(velocities_, &std::vector<float>::empty)) atoms.set_field(velocity_field());
        return atoms;
    }

private:
    void for_each_row(const TextBlock& block, const auto& visit) const {
        std::size_t width = usual_width_ > 0 ? usual_width_ : 8;
        for (Lines lines(block.text, extent_.path, block.first_line); lines.next();) {
            const Line& line = lines.line();
            if (trimmed(line.text)[0] == '#') continue;
            GroRow row(line.text);
            // Stars in a number hide its point, so the rows above must say where it lies.
            if (row.width == 0 && line.text.find('*') != std::string_view::npos) {
                row.missing_indent = 0;
                row.width = width;
            }
            width = row.width;
            if (width == 0) row.missing_indent = 0;
            visit(row, line);
        }
    }

    void parse(TextBlock& block) {
        std::vector<Vec3> positions;
        positions.reserve(block.rows.size());
        for_each_row(block, [&](const GroRow& row, const Line& line) {
            if (row.width == 0) {
                throw line.error("the columns of this row are not where GRO has them")
                    .hint(
                        "they are fixed: five letters each for four labels, then three numbers of equal "
                        "width");
            }
            const auto number = [&](std::size_t index) {
                return line.number_in(row.number(index)) * angstroms_per_nm;
            };
            positions.push_back({number(0), number(1), number(2)});
            if (!velocities_.empty() && !row.number(3).empty()) {
                std::vector<float>& velocities = velocities_[block.rows.number];
                velocities.resize(3 * positions.size() - 3, NAN);
                for (std::size_t c = 3; c < 6; ++c) velocities.push_back(static_cast<float>(number(c)));
            }
            line.number_in(row.cell(0, 5));  // throws unless the residue number is valid
            labels_[block.rows.number].add({.name = row.cell(10, 5), .residue_name = row.cell(5, 5)});
        });
        block.keep_rows(positions.size());
        points_.put(block.rows, std::move(positions));
    }

    Field velocity_field() {
        Buffer<float> all(3 * blocks_.capacity());
        for_each_index(velocities_.size(), [&](std::size_t block) {
            const Block& rows = blocks_.all()[block].rows;
            velocities_[block].resize(3 * rows.size(), NAN);
            std::ranges::copy(velocities_[block], all.data() + 3 * rows.begin);
        });
        return Field::of("velocity", blocks_.without_gaps(std::move(all), 3), 3);
    }

    const Extent& extent_;
    TextBlocks blocks_;
    std::size_t usual_width_;
    PointArray points_;
    std::vector<AtomLabelFields> labels_;
    std::vector<std::vector<float>> velocities_;
};

ParticleSet read_gro(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    // One more than the offset, so that `npos` becomes 0.
    const std::size_t box_offset = bytes.rfind('\n', bytes.size() - 2) + 1;
    return GroReader(extent, bytes.substr(0, box_offset), is_wanted(wanted, "velocity"))
        .read(bytes.substr(box_offset));
}

ScannerPtr scan_gro(const DataFile& file) {
    return std::make_unique<GroScanner>(file);
}

}  // namespace

bool is_gro_row(std::string_view line) {
    const GroRow row(line);
    return row.width > 0 && parse_number(row.cell(0, 5)) && !row.cell(10, 5).empty() &&
           parse_number(row.cell(15, 5)) && !row.cell(5, 5).empty() &&
           row.cell(0, labels_width).find('.') == std::string_view::npos && parse_number(row.number(0));
}

const Dialect gro{'g', scan_gro, read_gro, [](const std::string& field) { return field == "velocity"; }};

}  // namespace oscar::formats
