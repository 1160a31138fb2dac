#include "formats/input/decompression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/input/decompressing_reader.hpp"
#include "formats/input/gzip_trailer.hpp"
#include "formats/input/spooled_bytes.hpp"

namespace oscar::formats {
namespace {

/// Guards against decompression bombs. Real results compress about tenfold, unless nearly constant.
void check_decompressed_size(std::uint64_t size, std::uint64_t compressed_size, const std::string& path) {
    constexpr std::uint64_t always_allowed = 500'000'000;
    constexpr std::uint64_t max_ratio = 200;
    if (size <= always_allowed || size / max_ratio <= compressed_size) return;
    throw Error("this unpacks to over 500 MB, and to over 200 times its own size")
        .in_file(path)
        .hint("if that is meant, unpack it first");
}

class Decompressor final : public SpooledBytes {
public:
    Decompressor(ByteSourcePtr compressed, std::string path, bool is_gzip)
        : compressed_(std::move(compressed)), path_(std::move(path)), is_gzip_(is_gzip) {}

    bool is_truncated() const override { return is_truncated_; }

private:
    bool produce_chunk() override {
        if (!reader_) {
            fetched_ = 0;
            reader_ = OSCAR_LATE("archive", open_packed)([this] { return fetch(); }, false);
            has_content_ = reader_->next_member().has_value();
        }
        if (has_content_) check_decompressed_size(spool_size(), reader_->bytes_consumed(), path_);
        const std::string_view chunk = has_content_ ? reader_->read() : "";
        has_content_ = !chunk.empty();
        if (has_content_) {
            append(chunk);
        } else {
            finish();
        }
        return has_content_;
    }

    std::string fetch() {
        std::string chunk = read_chunk(*compressed_, fetched_);
        fetched_ += chunk.size();
        return chunk;
    }

    void finish() {
        if (reader_->failure.empty()) {
            if (is_gzip_ && spool_size() > 0 &&
                !gzip_checksums_match(*compressed_, reader_->bytes_consumed(), spool()))
                throw parse_error("its checksum is wrong");
        } else if (reader_->has_input_ended) {
            if (is_gzip_) append(gzip_remainder(*compressed_, spool_size()));
            is_truncated_ = true;
        } else {
            throw parse_error(lower_case(reader_->failure));
        }
        reader_.reset();  // xz holds many megabytes, and a series keeps many files open
    }

    Error parse_error(const std::string& reason) const {
        return Error(fmt::format("the compressed data is damaged before byte {}: {}", fetched_, reason))
            .in_file(path_);
    }

    ByteSourcePtr compressed_;
    std::string path_;
    bool is_gzip_;
    std::unique_ptr<DecompressingReader> reader_;
    std::uint64_t fetched_ = 0;
    bool has_content_ = false;
    std::atomic<bool> is_truncated_ = false;
};

std::unique_ptr<DecompressingReader> open_zip(std::string bytes) {
    return OSCAR_LATE("archive", open_packed)(
        [left = std::move(bytes)]() mutable { return std::exchange(left, {}); }, true);
}

}  // namespace

ByteSourcePtr decompressed_bytes(ByteSourcePtr compressed, const std::string& path) {
    // Loading libarchive takes longer than reading most plain files. pzstd starts with a frame to be skipped.
    const std::string start = compressed->read(0, std::min<std::uint64_t>(compressed->await(2), 10));
    const bool is_gzip = start.starts_with("\x1F\x8B");
    const bool is_compressed =
        is_gzip || start.starts_with("\x28\xB5\x2F") || start.starts_with("P*M\x18") ||
        start.starts_with("\3757zXZ") ||
        (start.starts_with("BZh") && (start.ends_with("1AY&SY") || start.find('\x17') == 4));
    return is_compressed ? std::make_shared<Decompressor>(std::move(compressed), path, is_gzip) : compressed;
}

std::string_view without_compression_suffix(std::string_view name) {
    const std::size_t dot = std::min(name.rfind('.'), name.size());
    const std::string ending = lower_case(name.substr(dot));
    const bool is_compressed = ending == ".gz" || ending == ".zst" || ending == ".xz" || ending == ".bz2";
    return is_compressed ? name.substr(0, dot) : name;
}

std::vector<ZipMember> unzip(std::string bytes, const std::string& path) {
    const auto reader = open_zip(std::move(bytes));
    std::vector<ZipMember> members;
    std::uint64_t size = 0;
    while (std::optional<std::string> name = reader->next_member()) {
        ZipMember& member = members.emplace_back(ZipMember{std::move(*name)});
        for (std::string_view chunk; !(chunk = reader->read()).empty(); member.bytes += chunk) {
            check_interrupt();
            check_decompressed_size(size += chunk.size(), reader->bytes_consumed(), path);
        }
    }
    if (!reader->failure.empty())
        throw Error("this archive is damaged or cut short: " + std::string(trimmed(reader->failure)))
            .in_file(path);
    return members;
}

ZipMember peek_zip(std::string start) {
    const auto reader = open_zip(std::move(start));
    const std::optional<std::string> name = reader->next_member();
    return name ? ZipMember{*name, std::string(reader->read())} : ZipMember();
}

}  // namespace oscar::formats
