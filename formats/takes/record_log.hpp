#pragma once

// The outer layer of a take: checksummed, compressed records. See docs/takes.md for the layout.

#include <string>
#include <vector>

#include "base/file.hpp"
#include "base/hash.hpp"

namespace oscar {

inline constexpr std::string_view take_magic = "OSCAR take\n";
/// The version that is written. New fields need no new version: see take_schema.hpp.
inline constexpr std::uint32_t take_version = 2;

enum class RecordKind : std::uint8_t { array, geometry, picture, key_shot, shot, end };

struct Record {
    RecordKind kind;
    std::string label;     ///< What can be known of it without unpacking it.
    std::uint64_t offset;  ///< Of its packed bytes.
    std::uint64_t packed_size;
    std::uint64_t size;
};

void begin_log(File& file);
/// The record can only be unpacked with the same `model`, and takes little room where it is like that.
void append_record(File& file, RecordKind kind, std::string_view label, std::string_view bytes,
                   std::string_view model = {});
void end_log(File& file);

/// Whether its writer came to the end.
bool is_whole_log(const File& file);
/// An error if it is no take, or has a version that is not read.
std::uint32_t version_of_log(const File& file);
/// Checks all records. In a whole log, damage is an error; in another, the records before it are given.
std::vector<Record> read_log(const File& file);
std::string unpack_record(const File& file, const Record& record, std::string_view model = {});

}  // namespace oscar
