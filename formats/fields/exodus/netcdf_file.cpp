#include "formats/fields/exodus/netcdf_file.hpp"

#include <fmt/core.h>
#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/child_process.hpp"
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

}  // namespace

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

NetcdfFile::NetcdfFile(std::string path) : path_(std::move(path)), file_(open_netcdf(path_)) {
    std::error_code unknown;
    int format = 0;
    nc_inq_format(file_, &format);
    // Deflate compresses about a thousandfold at best, and a value has at least four bytes.
    const bool may_be_compressed = format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC;
    max_values_ =
        static_cast<double>(std::filesystem::file_size(path_, unknown)) * (may_be_compressed ? 260 : 1);
}

NetcdfFile::~NetcdfFile() {
    nc_close(file_);
}

void NetcdfFile::check(int status, const std::string& variable) const {
    if (status != NC_NOERR) throw parse_error(fmt::format("`{}`: {}", variable, nc_strerror(status)));
}

bool NetcdfFile::has(const std::string& variable) const {
    int id = 0;
    return nc_inq_varid(file_, variable.c_str(), &id) == NC_NOERR;
}

int NetcdfFile::id_of(const std::string& variable) const {
    int id = 0;
    check(nc_inq_varid(file_, variable.c_str(), &id), variable);
    return id;
}

std::size_t NetcdfFile::dimension(const std::string& name) const {
    int id = 0;
    std::size_t length = 0;
    if (nc_inq_dimid(file_, name.c_str(), &id) == NC_NOERR) check(nc_inq_dimlen(file_, id, &length), name);
    return count_of(name, {length});
}

std::vector<std::size_t> NetcdfFile::shape(const std::string& variable) const {
    int rank = 0;
    check(nc_inq_varndims(file_, id_of(variable), &rank), variable);
    std::vector<int> ids(rank);
    check(nc_inq_vardimid(file_, id_of(variable), ids.data()), variable);
    std::vector<std::size_t> lengths(rank);
    for (int i = 0; i < rank; ++i) check(nc_inq_dimlen(file_, ids[i], &lengths[i]), variable);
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

template <class T>
std::vector<T> NetcdfFile::read(const std::string& variable, const std::vector<std::size_t>& indices) const {
    std::vector<std::size_t> lengths = shape(variable);
    if (lengths.size() <= indices.size()) throw parse_error(fmt::format("`{}` has too few axes", variable));
    std::fill_n(lengths.begin(), indices.size(), 1);
    std::vector<std::size_t> start = indices;
    start.resize(lengths.size());
    std::vector<T> numbers(count_of(variable, lengths));
    if (numbers.empty()) return {};
    if constexpr (std::is_integral_v<T>) {
        check(nc_get_vara_longlong(file_, id_of(variable), start.data(), lengths.data(), numbers.data()),
              variable);
    } else {
        check(nc_get_vara_double(file_, id_of(variable), start.data(), lengths.data(), numbers.data()),
              variable);
        std::ranges::replace(numbers, NC_FILL_DOUBLE, NAN);
    }
    return numbers;
}
template std::vector<double> NetcdfFile::read(const std::string&, const std::vector<std::size_t>&) const;
template std::vector<long long> NetcdfFile::read(const std::string&, const std::vector<std::size_t>&) const;

std::vector<std::string> NetcdfFile::names(const std::string& variable) const {
    if (!has(variable)) return {};
    const std::vector<std::size_t> lengths = shape(variable);
    if (lengths.size() != 2) throw parse_error(fmt::format("`{}` is no list of names", variable));
    std::string characters(count_of(variable, lengths), '\0');
    if (!characters.empty()) check(nc_get_var_text(file_, id_of(variable), characters.data()), variable);
    std::vector<std::string> rows;
    for (std::size_t at = 0; at < characters.size(); at += lengths[1]) {
        const std::string_view row = std::string_view(characters).substr(at, lengths[1]);
        rows.push_back(as_utf8(trimmed(row.substr(0, row.find('\0')))));
    }
    return rows;
}

std::string NetcdfFile::text(const std::string& variable, const char* attribute) const {
    std::size_t length = 0;
    if (nc_inq_attlen(file_, id_of(variable), attribute, &length) != NC_NOERR) return "";
    std::string characters(length, '\0');
    check(nc_get_att_text(file_, id_of(variable), attribute, characters.data()), variable);
    return as_utf8(trimmed(std::string_view(characters).substr(0, characters.find('\0'))));
}

}  // namespace oscar::formats
