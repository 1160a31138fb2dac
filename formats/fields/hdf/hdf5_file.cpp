#include "formats/fields/hdf/hdf5_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <numeric>

#include "base/for_each_block.hpp"

namespace oscar::formats {
namespace {

/// Owns an HDF5 handle of any kind. The id is negative if the call that made it failed.
class Handle {
public:
    Handle(hid_t id) : id_(id) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }
    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

template <class T>
hid_t native_type() {
    if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
    if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
    return std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT32;
}

/// Whether the dataset's stored bytes could hold `count` values. This guards against huge allocations, since
/// an unwritten dataset may declare any size. Compression gains about a thousandfold at best.
bool could_hold(hid_t data, double count) {
    constexpr double always_allowed = 1 << 22;
    constexpr double max_compression_ratio = 1100;
    if (count < always_allowed) return true;
    const Handle properties = H5Dget_create_plist(data);
    if (H5Pget_layout(properties) == H5D_VIRTUAL || H5Pget_external_count(properties) > 0) return true;
    hsize_t file_size = 0;
    H5Fget_filesize(Handle(H5Iget_file_id(data)), &file_size);
    const auto stored = static_cast<double>(std::min(H5Dget_storage_size(data), file_size));
    return count <= stored * (H5Pget_nfilters(properties) > 0 ? max_compression_ratio : 1);
}

}  // namespace

std::unique_lock<std::mutex> lock_hdf5() {
    static std::mutex mutex;
    std::unique_lock lock(mutex);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // stops HDF5 from printing its error stack
    return lock;
}

Hdf5File::Hdf5File(std::string path) : path_(std::move(path)) {
    // Turn off file locking, since a solver that is still writing the file holds a lock on it.
    const Handle access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    file_ = H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access);
    if (file_ < 0) throw parse_error("this HDF5 file cannot be opened: it is cut short or damaged");
}

Hdf5File::~Hdf5File() {
    H5Fclose(file_);
}

bool Hdf5File::has(const std::string& name) const {
    return Handle(H5Oopen(file_, name.c_str(), H5P_DEFAULT)) >= 0;
}

std::vector<std::string> Hdf5File::members(const std::string& group) const {
    std::vector<std::string> names;
    const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names, H5P_DEFAULT);
    return names;
}

std::vector<std::uint64_t> Hdf5File::shape(const std::string& dataset) const {
    const Handle space = H5Dget_space(Handle(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT)));
    std::vector<hsize_t> lengths(std::max(H5Sget_simple_extent_ndims(space), 0));
    if (lengths.empty()) throw parse_error("this file has no array `" + dataset + "`");
    H5Sget_simple_extent_dims(space, lengths.data(), nullptr);
    return {lengths.begin(), lengths.end()};
}

Hdf5File::Content Hdf5File::content(const std::string& dataset) const {
    const Handle type = H5Dget_type(Handle(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT)));
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_FLOAT) return H5Tget_size(type) <= sizeof(float) ? Content::floats : Content::doubles;
    return kind == H5T_INTEGER || kind == H5T_ENUM ? Content::integers : Content::no_numbers;
}

template <class T>
Buffer<T> Hdf5File::read(const std::string& dataset, std::uint64_t first,
                         std::optional<std::uint64_t> rows) const {
    constexpr double max_values = 4e9;
    const std::vector<std::uint64_t> all = shape(dataset);
    std::vector<hsize_t> lengths(all.begin(), all.end());
    std::vector<hsize_t> start(lengths.size());
    start[0] = first;
    lengths[0] = rows.value_or(all[0]);
    const double count =
        std::accumulate(lengths.begin(), lengths.end(), 1.0,
                        [](double product, hsize_t length) { return product * static_cast<double>(length); });
    if (first > all[0] || lengths[0] > all[0] - first || count > max_values)
        throw parse_error("the array `" + dataset + "` is not as large as the file says");
    const Handle data = H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT);
    if (!could_hold(data, count))
        throw parse_error("the array `" + dataset + "` is larger than what is stored of it");
    Buffer<T> values(static_cast<std::size_t>(count));
    if (values.empty()) return values;
    // HDF5 may leave alone what was never written.
    for_each_block(values.size(),
                   [&](Block block) { std::fill_n(&values[block.begin], block.size(), T{0}); });

    const Handle space = H5Dget_space(data);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, lengths.data(), nullptr);
    const Handle memory = H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr);
    if (H5Dread(data, native_type<T>(), memory, space, H5P_DEFAULT, values.data()) < 0)
        throw parse_error("the array `" + dataset + "` cannot be read as numbers");
    return values;
}

template Buffer<float> Hdf5File::read(const std::string&, std::uint64_t, std::optional<std::uint64_t>) const;
template Buffer<double> Hdf5File::read(const std::string&, std::uint64_t, std::optional<std::uint64_t>) const;
template Buffer<std::int32_t> Hdf5File::read(const std::string&, std::uint64_t,
                                             std::optional<std::uint64_t>) const;
template Buffer<std::int64_t> Hdf5File::read(const std::string&, std::uint64_t,
                                             std::optional<std::uint64_t>) const;

std::vector<double> Hdf5File::numbers(const std::string& owner, const char* attribute) const {
    const Handle found = H5Aopen_by_name(file_, owner.c_str(), attribute, H5P_DEFAULT, H5P_DEFAULT);
    std::vector<double> values(
        std::max<hssize_t>(H5Sget_simple_extent_npoints(Handle(H5Aget_space(found))), 0));
    if (H5Aread(found, H5T_NATIVE_DOUBLE, values.data()) < 0) values.clear();
    return values;
}

std::string Hdf5File::text(const std::string& owner, const char* attribute) const {
    const Handle found = H5Aopen_by_name(file_, owner.c_str(), attribute, H5P_DEFAULT, H5P_DEFAULT);
    const Handle type = H5Aget_type(found);
    if (found < 0 || H5Tget_class(type) != H5T_STRING ||
        H5Sget_simple_extent_npoints(Handle(H5Aget_space(found))) != 1)
        return "";
    std::string value(H5Tget_size(type), '\0');
    char* allocated = nullptr;
    if (H5Tis_variable_str(type) <= 0) {
        H5Aread(found, type, value.data());
    } else if (H5Aread(found, type, static_cast<void*>(&allocated)) >= 0 && allocated != nullptr) {
        value = allocated;
        H5free_memory(allocated);
    }
    return value.substr(0, value.find('\0'));
}

}  // namespace oscar::formats
