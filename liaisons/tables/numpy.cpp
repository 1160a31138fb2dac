#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/packing.hpp>
#include <map>
#include <utility>

#include "base/binary_reader.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/tables/table_data.hpp"
#include "liaisons/text/clock_stamps.hpp"
#include "liaisons/text/table_head.hpp"
#include "stage/data/unpacking.hpp"

namespace oscar {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t most_columns = 20'000;

/// One member of an array's items.
struct NumpyMember {
    std::string name;
    std::string type;  ///< As in `<f8`.
    std::uint64_t size = 0;
    std::uint64_t count = 1;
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
        if (reader.take_bytes(magic.size()) != magic) throw reader.damage("this is no NumPy array");
        const bool is_short = reader.take<std::uint16_t>() % 256 == 1;
        tokens_ = tokens_of(
            reader.take_bytes(is_short ? reader.take<std::uint16_t>() : reader.take<std::uint32_t>()));
        read_header();
        offset_ = reader.offset();
        data_ = bytes.substr(offset_);
        if (static_cast<double>(rows) * static_cast<double>(width_ * item_size_) >
            static_cast<double>(data_.size()))
            throw damage_at(
                label_, bytes.size(),
                fmt::format("the file ends here, but its header announces {}", counted(rows, "row")))
                .hint("it may have been cut short");
    }

    /// `name` is that of the array, if it has one.
    void add_to(std::vector<TableColumn>& columns, const std::string& name) const {
        for (std::uint64_t item = 0; item < width_; ++item) {
            std::uint64_t within = 0;
            for (const NumpyMember& member : members_) {
                for (std::uint64_t part = 0; part < member.count; ++part, within += member.size) {
                    if (member.type[1] == 'V') continue;  // padding
                    std::string own = member.name.empty() ? name : member.name;
                    if (width_ > 1 || own.empty())
                        own = own.empty() ? std::to_string(item) : fmt::format("{}[{}]", own, item);
                    TableColumn& column = columns.emplace_back(
                        TableColumn{member.count > 1 ? fmt::format("{}[{}]", own, part) : own});
                    for (std::uint64_t row = 0; row < rows; ++row)
                        add_value(
                            column, member,
                            (is_by_column_ ? item * rows + row : row * width_ + item) * item_size_ + within);
                }
            }
        }
    }

    std::uint64_t rows = 1;

private:
    Error damaged() const { return damage_at(label_, magic.size(), "the header of this array is damaged"); }
    std::string_view next() {
        if (at_ >= tokens_.size()) throw damaged();
        return tokens_[at_++];
    }
    static std::string unquoted(std::string_view token) {
        return std::string(token.size() > 1 ? token.substr(1, token.size() - 2) : "");
    }
    void go_to(std::string_view key) {
        // A field may have the name of a key.
        int depth = 0;
        for (at_ = 0; at_ < tokens_.size();) {
            const std::string_view token = tokens_[at_++];
            depth += static_cast<int>(token == "(" || token == "[") -
                     static_cast<int>(token == ")" || token == "]");
            if (depth == 0 && unquoted(token) == key) return;
        }
    }
    /// After its `(`.
    std::vector<std::uint64_t> take_shape() {
        std::vector<std::uint64_t> shape;
        for (std::string_view token = next(); token != ")"; token = next()) {
            const double length = parse_number(token.substr(0, token.find('L'))).value_or(-1);
            if (!(length >= 0 && length < 1e15)) throw damaged();
            shape.push_back(static_cast<std::uint64_t>(length));
        }
        return shape;
    }
    std::uint64_t product_of(const std::vector<std::uint64_t>& shape, std::size_t from) const {
        double product = 1;
        for (std::size_t i = from; i < shape.size(); ++i) product *= static_cast<double>(shape[i]);
        if (!(product <= most_columns))
            throw Error(fmt::format("this array has more than {} columns", most_columns))
                .in_file(label_)
                .hint("a table's rows go along the first axis");
        return static_cast<std::uint64_t>(product);
    }

    void add_member(std::string name, const std::string& type, std::uint64_t count) {
        const double size =
            type.size() > 2 ? parse_number(type.substr(2, type.find('[') - 2)).value_or(0) : 0;
        const bool is_text = type.size() > 2 &&
                             std::string_view("SUV").find(type[1]) != std::string_view::npos && size >= 1 &&
                             size < 1e6;
        const bool is_number = (size == 1 || size == 2 || size == 4 || size == 8) &&
                               (std::string_view("iub").find(type[1]) != std::string_view::npos ||
                                (type[1] == 'f' && size > 1) || (type[1] == 'M' && size == 8));
        if (!is_text && !is_number)
            throw Error(fmt::format("an array of the type `{}` cannot be a table", type))
                .in_file(label_)
                .hint("save real numbers or text; pickled objects are never read");
        members_.push_back(
            {std::move(name), type, static_cast<std::uint64_t>(size) * (type[1] == 'U' ? 4 : 1), count});
        item_size_ += members_.back().size * count;
    }

    void read_header() {
        go_to("descr");
        if (const std::string_view first = next(); first != "[") {
            add_member("", unquoted(first), 1);
        } else {
            while (next() == "(") {
                std::string name = unquoted(next());
                const std::string type = unquoted(next());
                const bool has_shape = next() == "(";
                add_member(std::move(name), type, has_shape ? product_of(take_shape(), 0) : 1);
                if (has_shape) next();
            }
        }
        go_to("fortran_order");
        is_by_column_ = next() == "True";
        go_to("shape");
        next();
        const std::vector<std::uint64_t> shape = take_shape();
        if (is_by_column_ && shape.size() > 2)
            throw Error("an array of three axes must be saved in C order").in_file(label_);
        rows = shape.empty() ? 1 : shape[0];
        width_ = product_of(shape, 1);
        std::uint64_t parts = 0;
        for (const NumpyMember& member : members_) parts += member.count;
        if (product_of({width_, parts}, 0) == 0) rows = 0;
    }

    void add_value(TableColumn& column, const NumpyMember& member, std::uint64_t offset) const {
        BinaryReader reader(data_.substr(offset, member.size), member.type[0] == '>', label_,
                            offset_ + offset);
        const char kind = member.type[1];
        if (kind == 'S' || kind == 'U') return column.add_word(take_text(reader, member));
        if (kind == 'f')
            return column.add(member.size == 8
                                  ? reader.take<double>()
                                  : (member.size == 4 ? as_written(reader.take<float>())
                                                      : glm::unpackHalf1x16(reader.take<std::uint16_t>())));
        const long double whole = reader.take_whole(member.size, kind != 'u' && kind != 'b');
        column.is_date = kind == 'M';
        if (kind == 'M') return column.add_stamp(whole * seconds_in_unit(member.type));
        is_clock_stamp(static_cast<double>(whole), "") ? column.add_stamp(whole)
                                                       : column.add(static_cast<double>(whole));
    }

    long double seconds_in_unit(const std::string& type) const {
        const std::map<std::string, long double> units{{"[D]", 86400}, {"[h]", 3600},   {"[m]", 60},
                                                       {"[s]", 1},     {"[ms]", 1e-3L}, {"[us]", 1e-6L},
                                                       {"[ns]", 1e-9L}};
        const auto unit = units.find(type.substr(std::min(type.find('['), type.size())));
        if (unit == units.end())
            throw Error(fmt::format("dates of the type `{}` cannot be read", type)).in_file(label_);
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
    std::size_t at_ = 0;
    std::vector<NumpyMember> members_;
    std::uint64_t item_size_ = 0;
    std::uint64_t width_ = 1;
    bool is_by_column_ = false;
    std::string_view data_;
    std::uint64_t offset_ = 0;
};

class NumpyReader final : public TableReader {
public:
    explicit NumpyReader(DataFile file) : file_(std::move(file)) {}

    bool read_on(TableData& table) override {
        if (std::exchange(has_read_, true)) return false;
        const std::string bytes = file_.read_all();
        const bool is_archive = !bytes.starts_with(magic);
        table.format = is_archive ? "NumPy npz" : "NumPy npy";
        std::vector<TableColumn> columns;
        is_archive ? read_archive(bytes, columns, table.warnings)
                   : NpyArray(bytes, file_.path).add_to(columns, "");
        if (columns.empty() || columns[0].numbers.empty())
            throw Error("this file holds no rows").in_file(file_.path);

        std::vector<std::string> names(columns.size());
        std::transform(columns.begin(), columns.end(), names.begin(),
                       [](const TableColumn& column) { return column.name; });
        const std::vector<std::size_t> places = table.columns_for(names);
        for (std::size_t c = 0; c < columns.size(); ++c) {
            const int best = table.time_column ? tells_time(table.columns[*table.time_column].name) : 0;
            if (!columns[c].is_text && tells_time(names[c]) > best) table.time_column = places[c];
            table.columns[places[c]].is_date = columns[c].is_date;
        }
        for (std::size_t row = 0; row < columns[0].numbers.size(); ++row) {
            for (std::size_t c = 0; c < columns.size(); ++c)
                copy_cell(columns[c], row, table.columns[places[c]]);
            table.end_row();
        }
        return true;
    }

private:
    static void copy_cell(const TableColumn& from, std::size_t row, TableColumn& to) {
        if (from.is_text) return to.add_word(from.words[row]);
        from.first_stamp ? to.add_stamp(*from.first_stamp + from.since_first[row])
                         : to.add(from.numbers[row]);
    }

    /// The arrays of the commonest length make the table.
    void read_archive(const std::string& bytes, std::vector<TableColumn>& columns,
                      std::vector<Error>& warnings) const {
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
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            const std::string name = members[i].name.substr(0, members[i].name.rfind(".npy"));
            if (arrays[i].rows == commonest->first) {
                arrays[i].add_to(columns, name);
            } else if (arrays[i].rows != 1) {
                warnings.push_back(Error(fmt::format("`{}` has {}, not {}, so it is left out", name,
                                                     counted(arrays[i].rows, "row"), commonest->first))
                                       .in_file(file_.path));
            }
        }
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

}  // namespace oscar
