#include "formats/fields/exodus/netcdf_file.hpp"

#include <fmt/core.h>
#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/child_process.hpp"
#include "base/for_each_block.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

Error unreadable_netcdf(const std::string& path) {
    return Error("this is no Exodus file, or it is cut short or damaged").in_file(path);
}

int open_netcdf(const std::string& path) {
    // The library would fetch a name that looks like a URL.
    std::error_code unknown;
    int file = 0;
    if (nc_open(std::filesystem::canonical(path, unknown).c_str(), NC_NOWRITE, &file) != NC_NOERR)
        throw unreadable_netcdf(path);
    return file;
}

std::optional<NumberType> number_type_of(nc_type type) {
    if (type == NC_INT) return NumberType::of<std::int32_t>();
    if (type == NC_INT64) return NumberType::of<std::int64_t>();
    if (type == NC_FLOAT) return NumberType::of<float>();
    return type == NC_DOUBLE ? std::optional(NumberType::of<double>()) : std::nullopt;
}

}  // namespace

const double NetcdfFile::unwritten = NC_FILL_DOUBLE;

void NetcdfFile::probe(const std::string& path) {
    constexpr std::uint64_t max_bytes = 1ULL << 30U;
    const auto lock = lock_hdf5();
    const auto read_metadata = [&] {
        const int file = open_netcdf(path);
        int attributes = 0;
        for (int id = NC_GLOBAL; nc_inq_varnatts(file, id, &attributes) == NC_NOERR; ++id)
            nc_inq_varndims(file, id, &attributes);
        nc_close(file);
        return std::string();
    };
    if (!run_isolated(max_bytes, read_metadata)) throw unreadable_netcdf(path);
}

NetcdfFile::NetcdfFile(std::string path)
    : path_(std::move(path)),
      bytes_(path_, false),
      layout_(NetcdfLayout::of(bytes_)),
      file_(open_netcdf(path_)) {
    std::error_code unknown;
    int format = 0;
    nc_inq_format(file_, &format);
    // Deflate compresses about a thousandfold at best, and a value has at least four bytes.
    const bool may_be_compressed = format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC;
    max_values_ =
        static_cast<double>(std::filesystem::file_size(path_, unknown)) * (may_be_compressed ? 260 : 1);
    if (layout_) lock_.unlock();
}

NetcdfFile::~NetcdfFile() {
    call(nc_close);
}

void NetcdfFile::check(int status, const std::string& variable) const {
    if (status != NC_NOERR) throw parse_error(fmt::format("`{}`: {}", variable, nc_strerror(status)));
}

bool NetcdfFile::has(const std::string& variable) const {
    int id = 0;
    return call(nc_inq_varid, variable.c_str(), &id) == NC_NOERR;
}

int NetcdfFile::id_of(const std::string& variable) const {
    int id = 0;
    check(call(nc_inq_varid, variable.c_str(), &id), variable);
    return id;
}

std::size_t NetcdfFile::dimension(const std::string& name) const {
    int id = 0;
    std::size_t length = 0;
    if (call(nc_inq_dimid, name.c_str(), &id) == NC_NOERR) check(call(nc_inq_dimlen, id, &length), name);
    return count_of(name, {length});
}

std::vector<std::size_t> NetcdfFile::shape(const std::string& variable) const {
    int rank = 0;
    check(call(nc_inq_varndims, id_of(variable), &rank), variable);
    std::vector<int> ids(rank);
    check(call(nc_inq_vardimid, id_of(variable), ids.data()), variable);
    std::vector<std::size_t> lengths(rank);
    for (int i = 0; i < rank; ++i) check(call(nc_inq_dimlen, ids[i], &lengths[i]), variable);
    return lengths;
}

std::size_t NetcdfFile::count_of(const std::string& variable, const std::vector<std::size_t>& lengths) const {
    double count = 1;
    for (const std::size_t axis_length : lengths) count *= static_cast<double>(axis_length);
    if (!(count <= std::min(max_values_, 2e9)))
        throw parse_error(
            fmt::format("`{}` counts {:.0f} items, which is more than it can hold", variable, count));
    return static_cast<std::size_t>(count);
}

std::vector<std::size_t> NetcdfFile::shape_of_slice(const std::string& variable,
                                                    std::size_t fixed_axes) const {
    std::vector<std::size_t> lengths = shape(variable);
    if (lengths.size() <= fixed_axes) throw parse_error(fmt::format("`{}` has too few axes", variable));
    std::fill_n(lengths.begin(), fixed_axes, 1);
    return lengths;
}

std::size_t NetcdfFile::size(const std::string& variable, const std::vector<std::size_t>& indices) const {
    return count_of(variable, shape_of_slice(variable, indices.size()));
}

/// Gives nothing unless the slice is one stretch of a classic file.
std::optional<StoredArray> NetcdfFile::array_in_place(const std::string& variable,
                                                      const std::vector<std::size_t>& indices,
                                                      int type) const {
    if (!layout_ || !layout_->variables.contains(variable) || !number_type_of(type)) return std::nullopt;
    const NetcdfLayout::Variable& place = layout_->variables.at(variable);
    if (place.is_in_records && indices.empty()) return std::nullopt;
    const std::vector<std::size_t> lengths = shape(variable);
    std::uint64_t slices_before = 0;
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
        if (indices[axis] >= lengths[axis]) return std::nullopt;
        if (axis > 0 || !place.is_in_records) slices_before = slices_before * lengths[axis] + indices[axis];
    }
    StoredArray found{{}, *number_type_of(type), size(variable, indices), true};
    const std::uint64_t length = found.count * found.type.size;
    found.bytes = bytes_.map(
        place.begin + (place.is_in_records ? indices[0] * layout_->record_size : 0) + slices_before * length,
        length);
    return found.bytes.view.size() == length ? std::optional(found) : std::nullopt;
}

StoredArray NetcdfFile::array(const std::string& variable, const std::vector<std::size_t>& indices) const {
    const std::vector<std::size_t> lengths = shape_of_slice(variable, indices.size());
    const std::size_t count = count_of(variable, lengths);
    if (count == 0) return {};
    nc_type type = NC_NAT;
    check(call(nc_inq_vartype, id_of(variable), &type), variable);
    if (std::optional<StoredArray> found = array_in_place(variable, indices, type)) return std::move(*found);
    std::vector<std::size_t> start = indices;
    start.resize(lengths.size());
    const auto by_library = [&]<class T>(int (*get)(int, int, const std::size_t*, const std::size_t*, T*)) {
        // The library may leave alone what was never written.
        Buffer<T> numbers(count);
        for_each_block(count, [&](Block block) { std::fill_n(&numbers[block.begin], block.size(), T{0}); });
        check(call(get, id_of(variable), start.data(), lengths.data(), numbers.data()), variable);
        return StoredArray::of(std::move(numbers));
    };
    if (type == NC_FLOAT) return by_library(nc_get_vara_float);
    if (type == NC_INT) return by_library(nc_get_vara_int);
    return type == NC_INT64 ? by_library(nc_get_vara_longlong) : by_library(nc_get_vara_double);
}

template <class T>
std::vector<T> NetcdfFile::read(const std::string& variable) const {
    const StoredArray stored = array(variable);
    std::vector<T> numbers(stored.count);
    stored.copy(0, std::span(numbers));
    if constexpr (!std::is_integral_v<T>) std::ranges::replace(numbers, unwritten, NAN);
    return numbers;
}
template std::vector<double> NetcdfFile::read(const std::string&) const;
template std::vector<std::int64_t> NetcdfFile::read(const std::string&) const;

std::vector<std::string> NetcdfFile::names(const std::string& variable) const {
    if (!has(variable)) return {};
    const std::vector<std::size_t> lengths = shape(variable);
    if (lengths.size() != 2) throw parse_error(fmt::format("`{}` is no list of names", variable));
    std::string characters(count_of(variable, lengths), '\0');
    if (!characters.empty()) check(call(nc_get_var_text, id_of(variable), characters.data()), variable);
    std::vector<std::string> rows;
    for (std::size_t at = 0; at < characters.size(); at += lengths[1]) {
        const std::string_view row = std::string_view(characters).substr(at, lengths[1]);
        rows.push_back(as_utf8(trimmed(row.substr(0, row.find('\0')))));
    }
    return rows;
}

std::string NetcdfFile::text(const std::string& variable, const char* attribute) const {
    std::size_t length = 0;
    if (call(nc_inq_attlen, id_of(variable), attribute, &length) != NC_NOERR) return "";
    std::string characters(length, '\0');
    check(call(nc_get_att_text, id_of(variable), attribute, characters.data()), variable);
    return as_utf8(trimmed(std::string_view(characters).substr(0, characters.find('\0'))));
}

}  // namespace oscar::formats
