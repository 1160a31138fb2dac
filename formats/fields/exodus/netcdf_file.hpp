#pragma once

// A read-only NetCDF file, which holds the HDF5 lock for its lifetime. It refuses to allocate more values
// than the file could hold.

#include <mutex>
#include <string>
#include <vector>

#include "formats/fields/hdf/hdf5_file.hpp"

namespace oscar::formats {

class NetcdfFile {
public:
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
    /// Reads the slice at `indices` along the leading axes. `T` is `double` or `long long`. Real values that
    /// were never written are NaN.
    template <class T>
    std::vector<T> read(const std::string& variable, const std::vector<std::size_t>& indices = {}) const;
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
    void check(int status, const std::string& variable) const;

    std::unique_lock<std::mutex> lock_ = lock_hdf5();
    std::string path_;
    int file_;
    double max_values_ = 0;
};

}  // namespace oscar::formats
