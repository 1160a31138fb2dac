#pragma once

// The outer layer of a take: checksummed, compressed records. See docs/takes.md for the layout.

#include <string>
#include <vector>

#include "base/file.hpp"
#include "base/hash.hpp"

namespace oscar::formats {

inline constexpr std::string_view take_magic = "OSCAR take\n";
/// The version that is written. New fields need no new version: see take_schema.hpp.
inline constexpr std::uint32_t take_version = 2;

enum class RecordKind : std::uint8_t { array, geometry, picture, key_shot, shot, end };

struct Record {
    RecordKind kind;
    std::string label;     ///< Stored uncompressed, so it can be read without unpacking.
    std::uint64_t offset;  ///< The file offset of the compressed bytes.
    std::uint64_t packed_size;
    std::uint64_t size;
};

void begin_log(File& file);
/// `dictionary` is a zstd prefix: bytes that resemble it compress well, and unpacking needs the same prefix.
void append_record(File& file, RecordKind kind, std::string_view label, std::string_view bytes,
                   std::string_view dictionary = {});
void end_log(File& file);

/// Whether the file has the end mark that `end_log` writes.
bool is_complete_log(const File& file);
/// Throws if the file is not a take, or has an unsupported version.
std::uint32_t version_of_log(const File& file);
/// Checks all records. Damage in a complete log is an error; an incomplete log gives the records before it.
std::vector<Record> read_log(const File& file);
std::string unpack_record(const File& file, const Record& record, std::string_view dictionary = {});

}  // namespace oscar::formats
