#include "stage/data/unpacking.hpp"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/interrupt.hpp"

namespace oscar {
namespace {

class Unpacker : public Bytes {
public:
    Unpacker(BytesPtr packed, std::string path) : packed_(std::move(packed)), path_(std::move(path)) {}

    std::uint64_t await(std::uint64_t wanted) override {
        if (size_ >= wanted) return size_;  // without the lock, which one who waits for a pipe may hold
        const std::scoped_lock lock(mutex_);
        std::string room(piece, '\0');
        while (size_ < wanted && !has_ended_) {
            check_interrupt();
            const std::size_t made = input_.empty() && !was_full_ ? 0 : unpack(input_, room);
            was_full_ = made == room.size();
            scratch_.append(std::string_view(room).substr(0, made));
            size_ += made;
            if (made == 0 && input_.empty()) fetch();
        }
        return size_;
    }
    std::string read(std::uint64_t offset, std::uint64_t length) override {
        return scratch_.read(offset, length);
    }
    bool is_cut_short() const override { return has_ended_ && !is_between_members_; }

protected:
    /// Takes from the front of `input`, and gives how much of `room` it has filled.
    virtual std::size_t unpack(std::string_view& input, std::span<char> room) = 0;

    Error damage(std::string_view reason) const {
        return Error(fmt::format("the compressed data is damaged near byte {}: {}", fetched_ - input_.size(),
                                 reason))
            .in_file(path_);
    }

    bool is_between_members_ = false;

private:
    static constexpr std::uint64_t piece = 1 << 17;

    void fetch() {
        buffer_ = packed_->read(fetched_, std::min(packed_->await(fetched_ + 1) - fetched_, piece));
        fetched_ += buffer_.size();
        input_ = buffer_;
        has_ended_ = buffer_.empty();
    }

    BytesPtr packed_;
    std::string path_;
    File scratch_ = File::scratch();
    std::mutex mutex_;
    std::string buffer_;
    std::string_view input_;
    std::uint64_t fetched_ = 0;
    std::atomic<std::uint64_t> size_ = 0;
    bool was_full_ = false;
    bool has_ended_ = false;
};

class Gunzip final : public Unpacker {
public:
    Gunzip(BytesPtr packed, std::string path) : Unpacker(std::move(packed), std::move(path)) {
        constexpr int with_gzip_header = 16;
        if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
    }
    Gunzip(const Gunzip&) = delete;
    Gunzip& operator=(const Gunzip&) = delete;
    ~Gunzip() override { inflateEnd(&stream_); }

private:
    std::size_t unpack(std::string_view& input, std::span<char> room) override {
        if (is_between_members_) {
            input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));  // a tape's padding
            if (input.empty()) return 0;
            inflateReset(&stream_);
        }
        stream_.next_in = reinterpret_cast<const Bytef*>(input.begin());
        stream_.avail_in = input.size();
        stream_.next_out = reinterpret_cast<Bytef*>(room.data());
        stream_.avail_out = room.size();
        const int result = inflate(&stream_, Z_SYNC_FLUSH);
        input.remove_prefix(input.size() - stream_.avail_in);
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            throw damage(stream_.msg != nullptr ? stream_.msg : "it is not gzip");
        is_between_members_ = result == Z_STREAM_END;
        return room.size() - stream_.avail_out;
    }

    z_stream stream_{};
};

class Unzstd final : public Unpacker {
public:
    using Unpacker::Unpacker;

private:
    std::size_t unpack(std::string_view& input, std::span<char> room) override {
        if (is_between_members_ && input.empty()) return 0;
        ZSTD_inBuffer in{input.begin(), input.size(), 0};
        ZSTD_outBuffer out{room.data(), room.size(), 0};
        const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
        input.remove_prefix(in.pos);
        if (ZSTD_isError(result) != 0) throw damage(ZSTD_getErrorName(result));
        is_between_members_ = result == 0;
        return out.pos;
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

BytesPtr unpacked(BytesPtr packed, const std::string& path) {
    const std::string start = packed->read(0, std::min<std::uint64_t>(packed->await(2), 10));
    if (start.starts_with("\x1F\x8B")) return std::make_shared<Gunzip>(std::move(packed), path);
    // pzstd starts with a frame to be skipped.
    if (start.starts_with("\x28\xB5") || start.starts_with("P*M\x18"))
        return std::make_shared<Unzstd>(std::move(packed), path);
    const bool is_xz = start.starts_with(
        "\xFD"
        "7zXZ");
    if (is_xz || (start.starts_with("BZh") && start.ends_with("1AY&SY"))) {
        throw Error(fmt::format("this file is compressed with {}; only gzip and zstd are read",
                                is_xz ? "xz" : "bzip2"))
            .in_file(path)
            .hint(fmt::format("unpack it, or pipe it in with `{}`", is_xz ? "xzcat" : "bzcat"));
    }
    return packed;
}

}  // namespace oscar
