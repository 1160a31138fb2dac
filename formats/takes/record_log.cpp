#include "formats/takes/record_log.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <memory>

#include "base/archive.hpp"
#include "base/interrupt.hpp"

namespace oscar {

namespace {

constexpr std::string_view end_mark = "OSCAR take ends\n";

struct Head {
    RecordKind kind{};
    std::uint32_t label_size = 0;
    std::uint64_t packed_size = 0;
    std::uint64_t size = 0;

    void fields(auto& visit) { visit(kind, label_size, packed_size, size); }
};

constexpr std::size_t first_record = take_magic.size() + sizeof take_version;
constexpr std::size_t head_size = 21;
constexpr std::size_t hash_size = 16;

std::size_t checked(std::size_t result) {
    if (ZSTD_isError(result) != 0)
        throw Error(fmt::format("this take is damaged: {}", ZSTD_getErrorName(result)));
    return result;
}

/// Returns nothing if the record is truncated or fails its checksum.
std::optional<Record> record_at(const File& file, std::uint64_t offset, std::uint64_t end) {
    if (end - offset < head_size + hash_size) return std::nullopt;
    const auto head = from_bytes<Head>(file.read(offset, head_size));
    const std::uint64_t room = end - offset - head_size - hash_size;
    if (head.packed_size > room || head.label_size > room - head.packed_size) return std::nullopt;
    const std::uint64_t length = head_size + head.label_size + head.packed_size;
    const std::string bytes = file.read(offset, length + hash_size);
    if (bytes.size() != length + hash_size ||
        to_bytes(hash_bytes(std::string_view(bytes).substr(0, length))) != bytes.substr(length))
        return std::nullopt;
    return Record{head.kind, bytes.substr(head_size, head.label_size), offset + head_size + head.label_size,
                  head.packed_size, head.size};
}

}  // namespace

void begin_log(File& file) {
    file.append(std::string(take_magic) + to_bytes(take_version));
}

void append_record(File& file, RecordKind kind, std::string_view label, std::string_view bytes,
                   std::string_view model) {
    static thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                           ZSTD_freeCCtx);
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    // Without long-distance matching, zstd cannot use all of a dictionary that is larger than its tables.
    constexpr std::size_t large_model = 1 << 20;
    checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching,
                                   model.size() > large_model ? 1 : 0));
    checked(ZSTD_CCtx_refPrefix(context.get(), model.data(), model.size()));
    packed.resize(
        checked(ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size())));
    std::string record =
        to_bytes(Head{kind, static_cast<std::uint32_t>(label.size()), packed.size(), bytes.size()});
    record.append(label).append(packed);
    file.append(record + to_bytes(hash_bytes(record)));
}

void end_log(File& file) {
    // Otherwise a power cut could leave the mark on the disk, and not what comes before it.
    file.flush();
    file.append(end_mark);
}

bool is_whole_log(const File& file) {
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
    const bool is_whole = is_whole_log(file);
    const std::uint64_t end = file.size() - (is_whole ? end_mark.size() : 0);
    std::vector<Record> records;
    for (std::uint64_t offset = first_record; offset < end;) {
        check_interrupt();
        std::optional<Record> record = record_at(file, offset, end);
        if (!record && is_whole)
            throw Error(fmt::format("this take is damaged, in the record at byte {}", offset))
                .hint(fmt::format("its first {} bytes, copied to another file, play as far as they go",
                                  offset));
        if (!record) break;
        offset = record->offset + record->packed_size + hash_size;
        records.push_back(std::move(*record));
    }
    return records;
}

std::string unpack_record(const File& file, const Record& record, std::string_view model) {
    // The most that zstd can pack: a block of 128 kB in four bytes.
    constexpr std::uint64_t best_ratio = 32768;
    if (record.size / best_ratio > record.packed_size)
        throw Error("this take is damaged: a record has an impossible size");
    static thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                           ZSTD_freeDCtx);
    const std::string packed = file.read(record.offset, record.packed_size);
    std::string bytes(record.size, '\0');
    checked(ZSTD_DCtx_refPrefix(context.get(), model.data(), model.size()));
    bytes.resize(checked(
        ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), packed.data(), packed.size())));
    return bytes;
}

}  // namespace oscar
