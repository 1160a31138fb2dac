#pragma once

// The byte layout of a classic NetCDF file. The library reads the missing part of a truncated file as zeros,
// so only the layout can reveal truncation. It also lets large arrays be read in place.

#include <map>

#include "formats/input/data_file.hpp"

namespace oscar::formats {

struct NetcdfLayout {
    struct Variable {
        std::uint64_t begin;
        std::uint64_t size;  ///< In bytes, and of one record if it has them.
        bool is_in_records;
    };

    /// Nullopt for a file that is not classic NetCDF.
    static std::optional<NetcdfLayout> of(const DataFile& file);

    std::uint64_t records = 0;
    std::uint64_t fixed_begin = 0;  ///< After the number of records, which changes as the file grows.
    std::uint64_t fixed_end = 0;
    std::uint64_t records_begin = ByteSource::all;
    std::uint64_t record_size = 0;
    std::map<std::string, Variable> variables;
};

}  // namespace oscar::formats
