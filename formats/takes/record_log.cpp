#include "formats/takes/record_log.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <memory>

#include "base/archive.hpp"
#include "base/interrupt.hpp"

namespace oscar::formats {

namespace {

constexpr std::string_view end_mark = "OSCAR take ends\n";

struct RecordHeader {
    RecordKind kind{};
    std::uint32_t label_size = 0;
    std::uint64_t packed_size = 0;
    std::uint64_t size = 0;

    void fields(auto& visit) { visit(kind, label_size, packed_size, size); }
};

constexpr std::size_t first_record = take_magic.size() + sizeof take_version;
constexpr std::size_t header_size = 21;
constexpr std::size_t hash_size = 16;

std::size_t check_zstd(std::size_t result) {
    if (ZSTD_isError(result) != 0)
        throw Error(fmt::format("this take is damaged: {}", ZSTD_getErrorName(result)));
    return result;
}

/// Returns nothing if the record is truncated or fails its checksum.
std::optional<Record> record_at(const File& file, std::uint64_t offset, std::uint64_t end) {
    if (end - offset < header_size + hash_size) return std::nullopt;
    const auto header = from_bytes<RecordHeader>(file.read(offset, header_size));
    const std::uint64_t available = end - offset - header_size - hash_size;
    if (header.packed_size > available || header.label_size > available - header.packed_size)
        return std::nullopt;
    const std::uint64_t length = header_size + header.label_size + header.packed_size;
    const std::string bytes = file.read(offset, length + hash_size);
    if (bytes.size() != length + hash_size ||
        to_bytes(hash_bytes(std::string_view(bytes).substr(0, length))) != bytes.substr(length))
        return std::nullopt;
    return Record{header.kind, bytes.substr(header_size, header.label_size),
                  offset + header_size + header.label_size, header.packed_size, header.size};
}

}  // namespace

void begin_log(File& file) {
    file.append(std::string(take_magic) + to_bytes(take_version));
}

void append_record(File& file, RecordKind kind, std::string_view label, std::string_view bytes,
                   std::string_view dictionary) {
    static thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                           ZSTD_freeCCtx);
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    // Without long-distance matching, zstd cannot use all of a dictionary that is larger than its tables.
    constexpr std::size_t large_dictionary = 1 << 20;
    check_zstd(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching,
                                      dictionary.size() > large_dictionary ? 1 : 0));
    check_zstd(ZSTD_CCtx_refPrefix(context.get(), dictionary.data(), dictionary.size()));
    packed.resize(
        check_zstd(ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size())));
    std::string record =
        to_bytes(RecordHeader{kind, static_cast<std::uint32_t>(label.size()), packed.size(), bytes.size()});
    record.append(label).append(packed);
    file.append(record + to_bytes(hash_bytes(record)));
}

void end_log(File& file) {
    // Otherwise a power cut could leave the mark on the disk, and not what comes before it.
    file.flush();
    file.append(end_mark);
}

bool is_complete_log(const File& file) {
    return file.size() >= end_mark.size() &&
           file.read(file.size() - end_mark.size(), end_mark.size()) == end_mark;
}

std::uint32_t version_of_log(const File& file) {
    if (file.read(0, take_magic.size()) != take_magic || file.size() < first_record)
        throw Error("this is not a take");
    const auto version = from_bytes<std::uint32_t>(file.read(take_magic.size(), sizeof take_version));
    if (version < 1 || version > take_version)
        throw Error(fmt::format("this take has version {}, and this OSCAR knows only versions 1 to {}",
                                version, take_version))
            .hint("a later OSCAR may have made it");
    return version;
}

std::vector<Record> read_log(const File& file) {
    const bool is_complete = is_complete_log(file);
    const std::uint64_t end = file.size() - (is_complete ? end_mark.size() : 0);
    std::vector<Record> records;
    for (std::uint64_t offset = first_record; offset < end;) {
        check_interrupt();
        std::optional<Record> record = record_at(file, offset, end);
        if (!record && is_complete)
            throw Error(fmt::format("this take is damaged, in the record at byte {}", offset))
                .hint(fmt::format("its first {} bytes, copied to another file, play as far as they go",
                                  offset));
        if (!record) break;
        offset = record->offset + record->packed_size + hash_size;
        records.push_back(std::move(*record));
    }
    return records;
}

std::string unpack_record(const File& file, const Record& record, std::string_view dictionary) {
    // The most that zstd can pack: a block of 128 kB in four bytes.
    constexpr std::uint64_t max_ratio = 32768;
    if (record.size / max_ratio > record.packed_size)
        throw Error("this take is damaged: a record has an impossible size");
    static thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                           ZSTD_freeDCtx);
    const std::string packed = file.read(record.offset, record.packed_size);
    std::string bytes(record.size, '\0');
    check_zstd(ZSTD_DCtx_refPrefix(context.get(), dictionary.data(), dictionary.size()));
    bytes.resize(check_zstd(
        ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), packed.data(), packed.size())));
    return bytes;
}

}  // namespace oscar::formats
