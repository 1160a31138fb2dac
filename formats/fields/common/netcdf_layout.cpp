#include "formats/fields/common/netcdf_layout.hpp"

#include "base/binary_reader.hpp"

namespace oscar::formats {
namespace {

class NetcdfHeaderParser {
public:
    explicit NetcdfHeaderParser(const DataFile& file)
        : header_(file.map(0, 1 << 24)), reader_(header_.view, true, file.path, 0) {}

    NetcdfLayout parse() {
        version_ = reader_.take_bytes(4)[3];
        layout_.records = take_count();
        layout_.fixed_begin = reader_.offset();
        std::vector<std::uint64_t> dimensions;
        for (std::uint64_t left = take_list(); left > 0; --left) {
            take_padded(take_count());
            dimensions.push_back(take_count());
        }
        skip_attributes();
        for (std::uint64_t left = take_list(); left > 0; --left) take_variable(dimensions);
        if (layout_.record_size == 0) layout_.records_begin = layout_.fixed_end;
        return std::move(layout_);
    }

private:
    std::uint64_t take_count() {
        return version_ == 5 ? reader_.take<std::uint64_t>() : reader_.take<std::uint32_t>();
    }
    std::uint64_t take_list() {
        reader_.take<std::uint32_t>();
        return take_count();
    }
    std::string_view take_padded(std::uint64_t length) {
        const std::string_view bytes = reader_.take_bytes(length);
        reader_.take_bytes((4 - length % 4) % 4);
        return bytes;
    }
    /// Throws above 2^44: no file is so large, and sums of smaller sizes cannot overflow.
    std::uint64_t product(std::uint64_t a, std::uint64_t b) const {
        if (static_cast<double>(a) * static_cast<double>(b) > 0x1p44)
            throw reader_.corruption_error("a count in the header is damaged");
        return a * b;
    }
    std::uint64_t take_type_size() {
        constexpr std::array<std::uint64_t, 12> sizes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
        const auto type = reader_.take<std::uint32_t>();
        if (type == 0 || type >= sizes.size()) throw reader_.corruption_error("the header is damaged");
        return sizes[type];
    }

    void skip_attributes() {
        for (std::uint64_t left = take_list(); left > 0; --left) {
            take_padded(take_count());
            const std::uint64_t size = take_type_size();
            take_padded(product(size, take_count()));
        }
    }

    void take_variable(const std::vector<std::uint64_t>& dimensions) {
        const std::string name(take_padded(take_count()));
        std::uint64_t size = 1;
        bool is_in_records = false;
        for (std::uint64_t left = take_count(); left > 0; --left) {
            const std::uint64_t dimension_id = take_count();
            if (dimension_id >= dimensions.size()) throw reader_.corruption_error("the header is damaged");
            is_in_records = is_in_records || dimensions[dimension_id] == 0;
            size = product(size, std::max<std::uint64_t>(dimensions[dimension_id], 1));
        }
        skip_attributes();
        size *= take_type_size();
        take_count();
        const std::uint64_t begin =
            product(1, version_ == 1 ? reader_.take<std::uint32_t>() : reader_.take<std::uint64_t>());
        layout_.variables.try_emplace(name, NetcdfLayout::Variable{begin, size, is_in_records});
        if (is_in_records) {
            layout_.records_begin = std::min(layout_.records_begin, begin);
            layout_.record_size += (size + 3) / 4 * 4;
        } else {
            layout_.fixed_end = std::max(layout_.fixed_end, begin + size);
        }
    }

    Bytes header_;
    BinaryReader reader_;
    char version_ = 1;
    NetcdfLayout layout_;
};

}  // namespace

std::optional<NetcdfLayout> NetcdfLayout::of(const DataFile& file) {
    return file.read(0, 3) == "CDF" ? std::optional(NetcdfHeaderParser(file).parse()) : std::nullopt;
}

}  // namespace oscar::formats
