#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/packing.hpp>
#include <limits>
#include <map>
#include <span>
#include <utility>

#include "base/binary_reader.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/input/decompression.hpp"
#include "formats/tables/table_data.hpp"
#include "formats/text/row_clock.hpp"
#include "formats/text/table_layout.hpp"
#include "formats/text/timestamps.hpp"

namespace oscar::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_columns = 1'000'000;
constexpr std::size_t max_columns_3d = 20'000;

/// One number or text in each of an array's items.
struct NumpyMember {
    std::string name;
    std::string type;  ///< As in `<f8`.
    std::uint64_t size = 0;
    std::uint64_t offset = 0;
};

/// The words, numbers and brackets of a header, which is a Python dictionary.
std::vector<std::string_view> tokens_of(std::string_view text) {
    std::vector<std::string_view> tokens;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t end = at + 1;
        if (text[at] == '\'' || text[at] == '"') {
            end = std::min(text.find(text[at], at + 1), text.size() - 1) + 1;
        } else if (std::string_view("()[]{}:, \n").find(text[at]) == std::string_view::npos) {
            end = std::min(text.find_first_of("()[]{}:, \n", at), text.size());
        }
        if (std::string_view(":, \n").find(text[at]) == std::string_view::npos)
            tokens.push_back(text.substr(at, end - at));
        at = end;
    }
    return tokens;
}

class NpyArray {
public:
    /// `label` is for errors.
    NpyArray(std::string_view bytes, std::string label) : label_(std::move(label)) {
        BinaryReader reader(bytes, false, label_, 0);
        if (reader.take_bytes(magic.size()) != magic) throw reader.corruption_error("this is no NumPy array");
        const bool is_short = reader.take<std::uint16_t>() % 256 == 1;
        tokens_ = tokens_of(
            reader.take_bytes(is_short ? reader.take<std::uint16_t>() : reader.take<std::uint32_t>()));
        offset_ = reader.offset();
        data_ = bytes.substr(offset_);
        read_header();
        if (static_cast<double>(rows) * static_cast<double>(width_) * static_cast<double>(item_size_) >
            static_cast<double>(data_.size()))
            throw truncation_error(counted(rows, "row"));
    }

    /// Appends the array's columns. `name` is the array's name in an archive, or "".
    void add_to(std::vector<TableColumn>& columns, const std::string& name) const {
        for (std::uint64_t item = 0; item < width_ && rows > 0; ++item) {
            const std::uint64_t first = is_fortran_order_ ? fortran_index(item) * rows : item;
            for (const NumpyMember& member : members_) {
                TableColumn& column = columns.emplace_back(TableColumn{column_name(name, member, item)});
                for (std::uint64_t row = 0; row < rows; ++row)
                    add_value(column, member,
                              (first + row * (is_fortran_order_ ? 1 : width_)) * item_size_ + member.offset);
            }
        }
    }

    /// Whether bytes follow it, as when several arrays were saved to one open file.
    bool has_trailing_data() const { return rows * width_ * item_size_ < data_.size(); }

    std::uint64_t rows = 1;
    std::vector<std::string> raw_fields;  ///< The names of untyped fields, which are left out.

private:
    Error header_error() const {
        return corruption_error_at(label_, magic.size(), "the header of this array is damaged");
    }
    Error truncation_error(const std::string& announced) const {
        return corruption_error_at(label_, offset_ + data_.size(),
                                   "the file ends here, but its header announces " + announced)
            .hint("it may have been cut short");
    }
    std::string_view next() {
        if (cursor_ >= tokens_.size()) throw header_error();
        return tokens_[cursor_++];
    }
    static std::string unquoted(std::string_view token) {
        return std::string(token.size() > 1 ? token.substr(1, token.size() - 2) : "");
    }
    void seek_key(std::string_view key) {
        // A field may have the name of a key.
        int depth = 0;
        for (cursor_ = 0; cursor_ < tokens_.size();) {
            const std::string_view token = tokens_[cursor_++];
            depth += static_cast<int>(token == "(" || token == "[") -
                     static_cast<int>(token == ")" || token == "]");
            if (depth == 0 && unquoted(token) == key) return;
        }
    }
    /// Reads a tuple of lengths whose `(` has been consumed.
    std::vector<std::uint64_t> take_shape() {
        std::vector<std::uint64_t> shape;
        for (std::string_view token = next(); token != ")"; token = next()) {
            const double length = parse_number(token.substr(0, token.find('L'))).value_or(-1);
            if (!(length >= 0 && length < 1e15)) throw header_error();
            shape.push_back(static_cast<std::uint64_t>(length));
        }
        return shape;
    }
    std::uint64_t product_of(std::span<const std::uint64_t> lengths, std::size_t limit = max_columns) const {
        double product = 1;
        for (const std::uint64_t length : lengths) product *= static_cast<double>(length);
        if (!(product <= static_cast<double>(limit)))
            throw Error(fmt::format("this array has more than {} columns", limit))
                .in_file(label_)
                .hint("a table's rows go along the first axis");
        return static_cast<std::uint64_t>(product);
    }

    /// Converts a column's index from C order to Fortran order.
    std::uint64_t fortran_index(std::uint64_t item) const {
        std::uint64_t index = 0;
        for (std::size_t axis = shape_.size(); axis-- > 1;) {
            index = index * shape_[axis] + item % shape_[axis];
            item /= shape_[axis];
        }
        return index;
    }

    /// A member's name starts with a dot.
    std::string column_name(const std::string& array, const NumpyMember& member, std::uint64_t item) const {
        const bool is_field = member.name.starts_with('.');
        const std::string base_name = is_field ? member.name.substr(1) : array;
        const std::string part = is_field ? "" : member.name;
        if (base_name.empty()) return std::to_string(item) + part;
        return width_ > 1 ? fmt::format("{}[{}]{}", base_name, item, part) : base_name + part;
    }

    void add_member(const std::string& name, const std::string& type) {
        const double size =
            type.size() > 2 ? parse_number(type.substr(2, type.find('[') - 2)).value_or(0) : 0;
        const auto is_of = [&](std::string_view kinds) {
            return size >= 1 && kinds.find(type[1]) != std::string_view::npos;
        };
        if (is_of("c") && (size == 8 || size == 16)) {
            for (const char* part : {"_real", "_imag"})
                add_member(name + part, fmt::format("{}f{}", type[0], size / 2));
            return;
        }
        const bool is_number = (size == 1 || size == 2 || size == 4 || size == 8) &&
                               (is_of("iub") || (is_of("f") && size > 1) || (is_of("Mm") && size == 8));
        if (!is_number && !(is_of("SUV") && size < 1e6))
            throw Error(fmt::format("an array of the type `{}` cannot be a table", type))
                .in_file(label_)
                .hint("save text, or numbers of up to 64 bits; pickled objects are never read");
        const std::uint64_t bytes = static_cast<std::uint64_t>(size) * (is_of("U") ? 4 : 1);
        // An unnamed void field is padding.
        if (is_of("V") && name.size() > 1 && !name.ends_with('.')) raw_fields.push_back(name.substr(1));
        if (!is_of("V")) members_.push_back({name, type, bytes, item_size_});
        item_size_ += bytes;
    }

    /// Expands a subarray: repeats `count` times the field that starts at member `first` and at byte
    /// `offset`.
    void repeat_field(const std::string& name, std::size_t first, std::uint64_t offset, std::uint64_t count) {
        const std::vector<NumpyMember> originals(members_.begin() + static_cast<std::ptrdiff_t>(first),
                                                 members_.end());
        const std::uint64_t size = item_size_ - offset;
        product_of(std::array{first + count * originals.size()});
        if (static_cast<double>(count) * static_cast<double>(size) > static_cast<double>(data_.size()))
            throw truncation_error("a field of " + counted(count, "value"));
        members_.resize(first);
        for (std::uint64_t i = 0; i < count && !originals.empty(); ++i) {
            for (const NumpyMember& member : originals)
                members_.push_back({fmt::format("{}[{}]{}", name, i, member.name.substr(name.size())),
                                    member.type, member.size, member.offset + i * size});
        }
        item_size_ = offset + count * size;
    }

    /// Parses a dtype: a word such as `<f8`, or a list of fields, each with a name, a type and perhaps a
    /// shape.
    void take_type(const std::string& name, int depth) {
        constexpr int max_depth = 16;
        constexpr std::size_t max_name_length = 1000;
        if (depth > max_depth || name.size() > max_name_length) throw header_error();
        if (const std::string_view first = next(); first != "[") return add_member(name, unquoted(first));
        while (next() == "(") {
            std::string_view name_token = next();
            if (name_token == "(") {  // a title, and then the name
                next();
                name_token = next();
                next();
            }
            const std::string field = fmt::format("{}.{}", name, unquoted(name_token));
            const std::size_t first = members_.size();
            const std::uint64_t offset = item_size_;
            take_type(field, depth + 1);
            if (next() != "(") continue;
            if (const std::uint64_t count = product_of(take_shape()); count != 1)
                repeat_field(field, first, offset, count);
            next();
        }
    }

    void read_header() {
        seek_key("descr");
        take_type("", 0);
        seek_key("fortran_order");
        is_fortran_order_ = next() == "True";
        seek_key("shape");
        next();
        shape_ = take_shape();
        rows = shape_.empty() ? 1 : shape_[0];
        width_ = product_of(std::span(shape_).subspan(shape_.empty() ? 0 : 1),
                            shape_.size() > 2 ? max_columns_3d : max_columns);
        if (product_of(std::array<std::uint64_t, 2>{width_, members_.size()}) == 0) rows = 0;
    }

    void add_value(TableColumn& column, const NumpyMember& member, std::uint64_t offset) const {
        BinaryReader reader(data_.substr(offset, member.size), member.type[0] == '>', label_,
                            offset_ + offset);
        const char kind = member.type[1];
        if (kind == 'S' || kind == 'U') return column.add_word(take_text(reader, member));
        if (kind == 'f')
            return column.add(member.size == 8
                                  ? reader.take<double>()
                                  : (member.size == 4 ? shortest_decimal(reader.take<float>())
                                                      : glm::unpackHalf1x16(reader.take<std::uint16_t>())));
        const long double integer = reader.take_integer(member.size, kind != 'u' && kind != 'b');
        column.is_date = kind == 'M';
        if (kind == 'm') column.unit = "s";
        const bool is_nat =
            (kind == 'M' || kind == 'm') && integer == std::numeric_limits<std::int64_t>::min();
        if (is_nat) return column.add(NAN);
        if (kind == 'M') return column.add_stamp(integer * seconds_in_tick(member.type));
        if (kind == 'm') return column.add(static_cast<double>(integer * seconds_in_tick(member.type)));
        if (is_epoch_timestamp(static_cast<double>(integer))) {
            column.add_stamp(integer);
        } else {
            column.add(static_cast<double>(integer));
        }
    }

    long double seconds_in_tick(const std::string& type) const {
        static const std::map<std::string, long double> units{
            {"[W]", 604800}, {"[ps]", 1e-12L}, {"[fs]", 1e-15L}, {"[D]", 86400},  {"[h]", 3600},
            {"[m]", 60},     {"[s]", 1},       {"[ms]", 1e-3L},  {"[us]", 1e-6L}, {"[ns]", 1e-9L}};
        const auto unit = units.find(type.substr(std::min(type.find('['), type.size())));
        if (unit == units.end())
            throw Error(fmt::format("dates of the type `{}` cannot be read", type))
                .in_file(label_)
                .hint("save them in days, seconds or a part of those");
        return unit->second;
    }

    static std::string take_text(BinaryReader& reader, const NumpyMember& member) {
        std::string text;
        if (member.type[1] == 'S') {
            text = reader.take_bytes(member.size);
        } else {
            for (std::uint64_t i = 0; i < member.size; i += 4)
                append_character(text, reader.take<std::uint32_t>());
        }
        return text.substr(0, text.find('\0'));
    }

    std::string label_;
    std::vector<std::string_view> tokens_;
    std::size_t cursor_ = 0;
    std::vector<NumpyMember> members_;
    std::uint64_t item_size_ = 0;
    std::vector<std::uint64_t> shape_;
    std::uint64_t width_ = 1;
    bool is_fortran_order_ = false;
    std::string_view data_;
    std::uint64_t offset_ = 0;
};

class NumpyReader final : public TableReader {
public:
    explicit NumpyReader(DataFile file) : file_(std::move(file)) {}

    bool read_more(TableData& table) override {
        if (std::exchange(has_read_, true)) return false;
        const std::string bytes = file_.read_all();
        const bool is_archive = !bytes.starts_with(magic);
        table.format = is_archive ? "NumPy npz" : "NumPy npy";
        std::vector<TableColumn> columns;
        if (is_archive) {
            read_archive(bytes, columns, table.warnings);
        } else {
            add_array(NpyArray(bytes, file_.path), "", columns, table.warnings);
        }
        if (columns.empty() || columns[0].numbers.empty())
            throw Error("this file holds no rows").in_file(file_.path);

        std::vector<std::string> names(columns.size());
        std::transform(columns.begin(), columns.end(), names.begin(),
                       [](const TableColumn& column) { return column.name; });
        const std::vector<std::size_t> column_indices = table.find_or_add_columns(names);
        for (std::size_t c = 0; c < columns.size(); ++c) {
            table.columns[column_indices[c]].is_date = columns[c].is_date;
            table.columns[column_indices[c]].unit = columns[c].unit;
        }
        for (std::size_t row = 0; row < columns[0].numbers.size(); ++row) {
            for (std::size_t c = 0; c < columns.size(); ++c)
                copy_cell(columns[c], row, table.columns[column_indices[c]]);
            table.end_row();
        }
        if (!table.time_column) table.time_column = named_time_column(table.headings());
        return true;
    }

private:
    static void copy_cell(const TableColumn& from, std::size_t row, TableColumn& to) {
        if (from.is_text) return to.add_word(from.words[row]);
        if (from.first_stamp && !std::isnan(from.numbers[row])) {
            to.add_stamp(from.stamp(row));
        } else {
            to.add(from.numbers[row]);
        }
    }

    void add_array(const NpyArray& array, const std::string& name, std::vector<TableColumn>& columns,
                   std::vector<Diagnostic>& warnings) const {
        array.add_to(columns, name);
        if (!array.raw_fields.empty())
            warnings.push_back(Diagnostic("fields of raw bytes are left out: " + joined(array.raw_fields))
                                   .in_file(file_.path));
        if (array.has_trailing_data())
            warnings.push_back(Diagnostic("more follows the first array in this file, and is left out")
                                   .in_file(file_.path)
                                   .hint("join arrays with `numpy.concatenate` before they are saved"));
    }

    /// The arrays of the commonest length make the table.
    void read_archive(const std::string& bytes, std::vector<TableColumn>& columns,
                      std::vector<Diagnostic>& warnings) const {
        const std::vector<ZipMember> members = unzip(bytes, file_.path);
        std::vector<NpyArray> arrays;
        std::map<std::uint64_t, int> lengths;
        arrays.reserve(members.size());
        for (const ZipMember& member : members) {
            if (!member.bytes.starts_with(magic))
                throw Error("this archive holds other things than NumPy arrays")
                    .in_file(file_.path)
                    .hint("save a spreadsheet as CSV");
            const std::uint64_t rows = arrays.emplace_back(member.bytes, file_.path + "/" + member.name).rows;
            lengths[rows] += rows > 1 ? 1 : 0;
        }
        const auto commonest =
            std::max_element(lengths.rbegin(), lengths.rend(),
                             [](const auto& a, const auto& b) { return a.second < b.second; });
        std::vector<std::string> single;
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            const std::string name = members[i].name.substr(0, members[i].name.rfind(".npy"));
            if (arrays[i].rows == commonest->first) {
                add_array(arrays[i], name, columns, warnings);
            } else if (arrays[i].rows == 1) {
                single.push_back(name);
            } else {
                warnings.push_back(Diagnostic(fmt::format("`{}` has {}, not {}, so it is left out", name,
                                                          counted(arrays[i].rows, "row"), commonest->first))
                                       .in_file(file_.path));
            }
        }
        if (!single.empty())
            warnings.push_back(
                Diagnostic("what has only one value is left out: " + joined(single)).in_file(file_.path));
    }

    DataFile file_;
    bool has_read_ = false;
};

}  // namespace

bool is_numpy_file(const DataFile& file) {
    const std::string first = file.read(0, 1);
    return (first == "\x93" && file.read(0, magic.size()) == magic) ||
           (first == "P" && file.read(0, 3) == "PK\x03");
}

std::unique_ptr<TableReader> numpy_reader(const DataFile& file) {
    return std::make_unique<NumpyReader>(file);
}

}  // namespace oscar::formats
