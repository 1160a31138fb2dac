#pragma once

// Reads datasets and attributes from an HDF5 file.

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/error.hpp"

namespace oscar::formats {

/// Takes the lock for calls into HDF5 and NetCDF, whose Debian builds are not thread-safe.
std::unique_lock<std::mutex> lock_hdf5();

/// Holds the HDF5 lock for its lifetime.
class Hdf5File {
public:
    explicit Hdf5File(std::string path);
    Hdf5File(const Hdf5File&) = delete;
    Hdf5File& operator=(const Hdf5File&) = delete;
    ~Hdf5File();

    bool has(const std::string& name) const;
    /// Empty if there is no such group.
    std::vector<std::string> members(const std::string& group) const;
    std::vector<std::uint64_t> shape(const std::string& dataset) const;
    enum class Content : std::uint8_t { floats, doubles, integers, no_numbers };
    Content content(const std::string& dataset) const;
    /// Reads `rows` rows along the first axis, by default all. `T` is `float`, `double`, `std::int32_t` or
    /// `std::int64_t`.
    template <class T>
    Buffer<T> read(const std::string& dataset, std::uint64_t first = 0,
                   std::optional<std::uint64_t> rows = {}) const;
    /// Empty if there is no such attribute.
    std::vector<double> numbers(const std::string& owner, const char* attribute) const;
    std::string text(const std::string& owner, const char* attribute) const;

    Error parse_error(const std::string& what) const { return Error(what).in_file(path_); }

private:
    std::unique_lock<std::mutex> lock_ = lock_hdf5();
    std::string path_;
    std::int64_t file_;
};

}  // namespace oscar::formats
