#include "formats/particles/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/particles/dialects.hpp"
#include "formats/particles/step_arrays.hpp"
#include "geometry/particles/particles.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

Field field_of_ids(const std::string& name, SharedArray<std::int64_t> ids) {
    const auto converted = [&]<class T>(Buffer<T> numbers) {
        for_each_item(ids.size(), [&](std::size_t i) { numbers[i] = static_cast<T>(ids[i]); });
        ids = {};
        return field_from(name, std::move(numbers));
    };
    constexpr std::int64_t max_in_floats = 1 << 24;
    const auto is_large = [&](std::size_t i) { return ids[i] >= max_in_floats || ids[i] <= -max_in_floats; };
    return any_item(ids.size(), is_large) ? converted(Buffer<double>(ids.size()))
                                          : converted(Buffer<float>(ids.size()));
}

ParticleSet with_ids(ParticleSet atoms, SharedArray<std::int64_t> ids, const Extent& extent) {
    try {
        return geometry::sorted_by_id(std::move(atoms), std::move(ids));
    } catch (Error& error) {
        error.location = extent.location();
        throw;
    }
}

/// One field of a step, which is filled from some columns of each block.
class ColumnField {
public:
    ColumnField(const TextBlocks& blocks, ColumnReader::Source source, bool is_numeric)
        : source_(std::move(source)) {
        if (is_numeric) {
            numbers_.emplace(blocks, source_.columns.size());
        } else {
            words_.resize(blocks.all().size());
        }
    }

    void put(const Block& rows, RowParser& parser) {
        if (!numbers_) {
            words_[rows.number] = std::move(parser.columns[source_.columns[0]].categories);
            return;
        }
        std::vector<std::span<const double>> columns;
        columns.reserve(source_.columns.size());
        for (const int column : source_.columns) columns.emplace_back(parser.columns[column].numbers);
        numbers_->put(rows, columns);
    }

    Field finish() {
        if (numbers_) return maybe_whole(numbers_->finish(source_.name), source_.may_be_whole);
        const std::vector<CategoryFieldBuilder> words = std::move(words_);
        std::vector<const CategoryFieldBuilder*> parts;
        parts.reserve(words.size());
        for (const CategoryFieldBuilder& part : words) parts.push_back(&part);
        return CategoryFieldBuilder::join(source_.name, parts);
    }

private:
    ColumnReader::Source source_;
    std::optional<NumberArray> numbers_;
    std::vector<CategoryFieldBuilder> words_;
};

}  // namespace

int ColumnLayout::find(std::string_view name) const {
    const auto found = std::find(names.begin(), names.end(), name);
    return found != names.end() ? static_cast<int>(found - names.begin()) : -1;
}

ColumnReader::ColumnReader(ColumnLayout layout, const geometry::WantedFields& wanted)
    : layout_(std::move(layout)), wanted_(wanted), columns_(layout_.names.size()) {
    find_vectors();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        const std::string& name = layout_.names[i];
        columns_[i].is_kept = is_wanted(wanted, name);
        columns_[i].is_numeric =
            name != "type" && std::find(layout_.categorical.begin(), layout_.categorical.end(), name) ==
                                  layout_.categorical.end();
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (layout_.position[axis] >= 0) columns_[layout_.position[axis]].axis = axis;
    }
    if (layout_.id >= 0) columns_[layout_.id].is_id = true;
    for (const Source& vector : vectors_) {
        for (const int column : vector.columns) columns_[column].is_kept = true;
    }
}

void ColumnReader::find_vectors() {
    const std::vector<std::string>& names = layout_.names;
    const auto add = [&](const std::string& name, std::vector<int> columns) {
        if (columns.size() > 2 && columns[2] < 0) columns.resize(2);
        if (columns.size() > 1 && std::count(columns.begin(), columns.end(), -1) == 0 &&
            layout_.find(name) < 0 && is_wanted(wanted_, name))
            vectors_.push_back({name, std::move(columns)});
    };
    const std::unordered_map<std::string, std::string> known{
        {"v", "velocity"}, {"f", "force"}, {"mu", "dipole"}, {"i", "image"}, {"tq", "torque"}};
    for (const std::string& name : names) {
        if (name.size() > 1 && name.ends_with('x')) {
            std::string stem = name.substr(0, name.size() - 1);
            const std::vector<int> columns{layout_.find(name), layout_.find(stem + "y"),
                                           layout_.find(stem + "z")};
            while (stem.size() > 1 && std::string_view("_. ").find(stem.back()) != std::string_view::npos)
                stem.pop_back();
            if (columns[0] != layout_.position[0]) add(known.contains(stem) ? known.at(stem) : stem, columns);
        } else if (name.ends_with("[1]") || name.ends_with(":0")) {
            const bool has_brackets = name.ends_with(']');
            const std::string stem = name.substr(0, name.size() - (has_brackets ? 3 : 2));
            const std::vector<int> columns = numbered_columns(stem, has_brackets);
            if (!columns.empty() && columns[0] != layout_.position[0]) add(stem, columns);
        }
    }
}

std::vector<int> ColumnReader::numbered_columns(const std::string& stem, bool has_brackets) const {
    const auto find = [&](std::size_t number) {
        return layout_.find(has_brackets ? fmt::format("{}[{}]", stem, number)
                                         : fmt::format("{}:{}", stem, number));
    };
    const std::size_t first = find(0) >= 0 ? 0 : 1;
    std::vector<int> columns;
    for (int column = find(first); column >= 0; column = find(first + columns.size()))
        columns.push_back(column);
    // LAMMPS, which counts from 1, gives a vector's length after it. Others have more columns only for
    // tensors.
    if (columns.size() > 3 && !layout_.hides_components) columns.resize(first == 1 ? 3 : 0);
    return columns;
}

void ColumnReader::settle_kinds(const TextBlocks& blocks, const Parse& parse) {
    RowParser first(columns_, true, layout_.allows_extra_columns, 1);
    for (const TextBlock& block : blocks.all()) {
        if (first.wants_rows()) parse(first, block.text, block.first_line);
    }
    std::ranges::copy(first.columns, columns_.begin());
}

std::vector<ColumnReader::Source> ColumnReader::field_sources() const {
    std::vector<Source> sources;
    for (int i = 0; i < std::ssize(columns_); ++i) {
        const std::string& name = layout_.names[i];
        const bool is_hidden =
            name.empty() || (layout_.hides_components && name.ends_with(']') && columns_[i].is_numeric);
        if (is_hidden || !is_wanted(wanted_, name)) continue;
        sources.push_back({name, {i}, std::ranges::count(layout_.real, name) == 0});
    }
    std::ranges::copy_if(vectors_, std::back_inserter(sources), [&](const Source& vector) {
        return std::ranges::all_of(vector.columns, [&](int column) { return columns_[column].is_numeric; });
    });
    return sources;
}

ParticleSet ColumnReader::read(TextBlocks blocks, const Extent& extent, const Parse& parse) {
    settle_kinds(blocks, parse);
    const std::vector<Source> sources = field_sources();
    // The field of the ids is quicker to make from them than to sort.
    const auto of_ids = std::ranges::find_if(sources, [&](const Source& source) {
        return source.columns == std::vector{layout_.id} && columns_[layout_.id].is_numeric;
    });
    std::vector<ColumnField> fields;
    for (auto source = sources.begin(); source != sources.end(); ++source) {
        if (source != of_ids) fields.emplace_back(blocks, *source, columns_[source->columns[0]].is_numeric);
    }
    PointArray points(blocks);
    Buffer<std::int64_t> ids(layout_.id >= 0 ? blocks.capacity() : 0);
    std::vector<std::string> left_out(blocks.all().size());
    blocks.parse([&](TextBlock& block) {
        RowParser parser(columns_, false, layout_.allows_extra_columns, block.rows.size());
        parse(parser, block.text, block.first_line);
        block.keep_rows(parser.positions.size());
        points.put(block.rows, std::move(parser.positions));
        if (layout_.id >= 0) std::ranges::copy(parser.ids, ids.data() + block.rows.begin);
        for (ColumnField& field : fields) field.put(block.rows, parser);
        left_out[block.rows.number] = parser.left_out;
    });

    ParticleSet atoms{points.finish(extent)};
    std::erase(left_out, "");
    if (!left_out.empty()) atoms.left_out = left_out[0];
    for (ColumnField& field : fields) atoms.fields.push_back(field.finish());
    if (layout_.id < 0) return particles_in_rows(std::move(atoms), extent);
    SharedArray<std::int64_t> all_ids = blocks.without_gaps(std::move(ids));
    if (!extent.is_for_summary) {
        atoms = with_ids(std::move(atoms), std::move(all_ids), extent);
        all_ids = atoms.ids;
    }
    if (of_ids == sources.end()) return atoms;
    atoms.fields.insert(atoms.fields.begin() + (of_ids - sources.begin()),
                        maybe_whole(field_of_ids(of_ids->name, std::move(all_ids)), of_ids->may_be_whole));
    return atoms;
}

}  // namespace oscar::formats
