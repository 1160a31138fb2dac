#include "formats/detection/hdf_names.hpp"

#include <hdf5.h>

#include "base/late_library.hpp"

namespace oscar::formats {

std::optional<std::vector<std::string>> names_in_hdf5(const std::string& path) {
    H5Eset_auto(H5E_DEFAULT, nullptr, nullptr);
    // A solver that is still writing holds a lock.
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
    H5Pclose(access);
    if (file < 0) return std::nullopt;
    std::vector<std::string> names;
    const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* all) {
        static_cast<std::vector<std::string>*>(all)->emplace_back(name);
        return 0;
    };
    const herr_t result = H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names);
    H5Fclose(file);
    return result >= 0 ? std::optional(names) : std::nullopt;
}

OSCAR_LATE_EXPORT(names_in_hdf5);

}  // namespace oscar::formats
