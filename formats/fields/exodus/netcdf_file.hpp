#pragma once

// A read-only NetCDF file. It refuses to allocate more values than the file could hold. A classic file's
// arrays are read in place, and it takes the HDF5 lock only for each call into the library. Any other file
// holds that lock for its lifetime.

#include <mutex>
#include <string>
#include <vector>

#include "formats/fields/common/netcdf_layout.hpp"
#include "formats/fields/common/stored_numbers.hpp"
#include "formats/fields/hdf/hdf5_file.hpp"

namespace oscar::formats {

class NetcdfFile {
public:
    static const double unwritten;

    explicit NetcdfFile(std::string path);
    NetcdfFile(const NetcdfFile&) = delete;
    NetcdfFile& operator=(const NetcdfFile&) = delete;
    ~NetcdfFile();

    /// HDF5 can crash on a damaged file, so this reads the metadata in a child process, and throws if that
    /// fails.
    static void probe(const std::string& path);

    bool has(const std::string& variable) const;
    /// 0 if there is no such dimension.
    std::size_t dimension(const std::string& name) const;
    /// The slice at `indices` along the leading axes. Real values that were never written are `unwritten`.
    StoredArray array(const std::string& variable, const std::vector<std::size_t>& indices = {}) const;
    /// How many values `array` would give.
    std::size_t size(const std::string& variable, const std::vector<std::size_t>& indices = {}) const;
    /// Decodes a whole variable. `T` is `double` or `std::int64_t`. Real values that were never written are
    /// NaN.
    template <class T>
    std::vector<T> read(const std::string& variable) const;
    /// The rows of a two-dimensional character variable. Empty if there is no such variable.
    std::vector<std::string> names(const std::string& variable) const;
    /// Empty if there is no such attribute.
    std::string text(const std::string& variable, const char* attribute) const;

    Error parse_error(const std::string& what) const {
        return Error("this file is damaged: " + what).in_file(path_);
    }

private:
    int id_of(const std::string& variable) const;
    std::vector<std::size_t> shape(const std::string& variable) const;
    std::size_t count_of(const std::string& variable, const std::vector<std::size_t>& lengths) const;
    std::vector<std::size_t> shape_of_slice(const std::string& variable, std::size_t fixed_axes) const;
    std::optional<StoredArray> array_in_place(const std::string& variable,
                                              const std::vector<std::size_t>& indices, int type) const;
    void check(int status, const std::string& variable) const;
    /// Calls a function of the library on this file.
    template <class Function, class... Arguments>
    int call(Function function, Arguments... arguments) const {
        const auto lock = lock_.owns_lock() ? std::unique_lock<std::mutex>() : lock_hdf5();
        return function(file_, arguments...);
    }

    std::unique_lock<std::mutex> lock_ = lock_hdf5();
    std::string path_;
    DataFile bytes_;
    std::optional<NetcdfLayout> layout_;
    int file_;
    double max_values_ = 0;
};

}  // namespace oscar::formats
