#include "formats/input/unpacking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/input/gzip_ends.hpp"
#include "formats/input/packed_reader.hpp"
#include "formats/input/spooled_bytes.hpp"

namespace oscar {
namespace {

/// Guards against decompression bombs. Real results compress about tenfold, unless nearly constant.
void check_unpacked_size(std::uint64_t size, std::uint64_t packed_size, const std::string& path) {
    constexpr std::uint64_t always_allowed = 500'000'000;
    constexpr std::uint64_t largest_ratio = 200;
    if (size <= always_allowed || size / largest_ratio <= packed_size) return;
    throw Error("this unpacks to over 500 MB, and to over 200 times its own size")
        .in_file(path)
        .hint("if that is meant, unpack it first");
}

class Unpacker final : public SpooledBytes {
public:
    Unpacker(BytesPtr packed, std::string path, bool is_gzip)
        : packed_(std::move(packed)), path_(std::move(path)), is_gzip_(is_gzip) {}

    bool is_cut_short() const override { return is_cut_short_; }

private:
    bool make_more() override {
        if (!reader_) {
            fetched_ = 0;
            reader_ = OSCAR_LATE("archive", open_packed)([this] { return fetch(); }, false);
            has_content_ = reader_->next_member().has_value();
        }
        if (has_content_) check_unpacked_size(made_size(), reader_->used(), path_);
        const std::string_view piece = has_content_ ? reader_->read() : "";
        has_content_ = !piece.empty();
        if (has_content_) {
            append(piece);
        } else {
            finish();
        }
        return has_content_;
    }

    std::string fetch() {
        std::string piece = next_piece(*packed_, fetched_);
        fetched_ += piece.size();
        return piece;
    }

    void finish() {
        if (reader_->failure.empty()) {
            if (is_gzip_ && made_size() > 0 && !gzip_sums_agree(*packed_, reader_->used(), made()))
                throw damage("its checksum is wrong");
        } else if (reader_->has_met_end) {
            if (is_gzip_) append(gzip_remainder(*packed_, made_size()));
            is_cut_short_ = true;
        } else {
            throw damage(lower_case(reader_->failure));
        }
        reader_.reset();  // xz holds many megabytes, and a series keeps many files open
    }

    Error damage(const std::string& reason) const {
        return Error(fmt::format("the compressed data is damaged before byte {}: {}", fetched_, reason))
            .in_file(path_);
    }

    BytesPtr packed_;
    std::string path_;
    bool is_gzip_;
    std::unique_ptr<PackedReader> reader_;
    std::uint64_t fetched_ = 0;
    bool has_content_ = false;
    std::atomic<bool> is_cut_short_ = false;
};

std::unique_ptr<PackedReader> open_zip(std::string bytes) {
    return OSCAR_LATE("archive", open_packed)(
        [left = std::move(bytes)]() mutable { return std::exchange(left, {}); }, true);
}

}  // namespace

BytesPtr unpacked(BytesPtr packed, const std::string& path) {
    // Loading libarchive takes longer than reading most plain files. pzstd starts with a frame to be skipped.
    const std::string start = packed->read(0, std::min<std::uint64_t>(packed->await(2), 10));
    const bool is_gzip = start.starts_with("\x1F\x8B");
    const bool is_packed =
        is_gzip || start.starts_with("\x28\xB5\x2F") || start.starts_with("P*M\x18") ||
        start.starts_with("\3757zXZ") ||
        (start.starts_with("BZh") && (start.ends_with("1AY&SY") || start.find('\x17') == 4));
    return is_packed ? std::make_shared<Unpacker>(std::move(packed), path, is_gzip) : packed;
}

std::string_view without_packing(std::string_view name) {
    const std::size_t dot = std::min(name.rfind('.'), name.size());
    const std::string ending = lower_case(name.substr(dot));
    const bool is_packed = ending == ".gz" || ending == ".zst" || ending == ".xz" || ending == ".bz2";
    return is_packed ? name.substr(0, dot) : name;
}

std::vector<ZipMember> unzip(std::string bytes, const std::string& path) {
    const auto reader = open_zip(std::move(bytes));
    std::vector<ZipMember> members;
    std::uint64_t size = 0;
    while (std::optional<std::string> name = reader->next_member()) {
        ZipMember& member = members.emplace_back(ZipMember{std::move(*name)});
        for (std::string_view piece; !(piece = reader->read()).empty(); member.bytes += piece) {
            check_interrupt();
            check_unpacked_size(size += piece.size(), reader->used(), path);
        }
    }
    if (!reader->failure.empty())
        throw Error("this archive is damaged or cut short: " + std::string(trimmed(reader->failure)))
            .in_file(path);
    return members;
}

ZipMember start_of_zip(std::string start) {
    const auto reader = open_zip(std::move(start));
    const std::optional<std::string> name = reader->next_member();
    return name ? ZipMember{*name, std::string(reader->read())} : ZipMember();
}

}  // namespace oscar
