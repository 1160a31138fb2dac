#include "formats/input/decoding.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "formats/input/spooled_bytes.hpp"

namespace oscar::formats {
namespace {

class ConvertedBytes final : public SpooledBytes {
public:
    /// Converts and removes as much as it can from the front of its argument.
    using Convert = std::function<std::string(std::string_view&)>;

    ConvertedBytes(ByteSourcePtr source, Convert convert)
        : source_(std::move(source)), convert_(std::move(convert)) {}

    bool is_truncated() const override { return source_->is_truncated(); }

private:
    bool produce_chunk() override {
        const std::string more = read_chunk(*source_, fetched_);
        fetched_ += more.size();
        const std::string input = pending_ + more;
        std::string_view rest = input;
        append(convert_(rest));
        pending_ = rest;
        return !more.empty();
    }

    ByteSourcePtr source_;
    Convert convert_;
    std::uint64_t fetched_ = 0;
    std::string pending_;
};

class BytesAfterBom final : public ByteSource {
public:
    explicit BytesAfterBom(ByteSourcePtr source) : source_(std::move(source)) {}

    std::uint64_t await(std::uint64_t wanted) override {
        return source_->await(std::min(wanted, all - skipped) + skipped) - skipped;
    }
    std::string read(std::uint64_t offset, std::uint64_t length) override {
        return source_->read(offset + skipped, length);
    }
    Bytes map(std::uint64_t offset, std::uint64_t length) override {
        return source_->map(offset + skipped, length);
    }
    bool is_truncated() const override { return source_->is_truncated(); }

private:
    static constexpr std::uint64_t skipped = utf8_bom.size();

    ByteSourcePtr source_;
};

/// Guesses the encoding from a file's first bytes. Answers UTF-8 for data that must not be converted.
std::string_view encoding_of_start(std::string_view start) {
    if (!is_text(start)) return utf8_encoding;
    const std::string_view encoding = encoding_of(start);
    if (encoding != windows_encoding) return encoding;
    // The start may end inside a character.
    const std::size_t line_end = start.find_last_of("\r\n");
    if (encoding_of(start.substr(0, line_end)) == utf8_encoding) return utf8_encoding;
    // Raw numbers may follow a header of text, and VTK's XML states an encoding of its own.
    const std::string lowered = lower_case(start);
    const auto has = [&](const char* marker) { return lowered.find(marker) != std::string::npos; };
    return has("\nbinary") || has(" binary") || has("<vtkfile") ? utf8_encoding : encoding;
}

std::string with_line_feeds(std::string_view& text) {
    std::string changed(std::exchange(text, {}));
    std::ranges::replace(changed, '\r', '\n');
    return changed;
}

}  // namespace

ByteSourcePtr decoded_bytes(ByteSourcePtr bytes) {
    std::string start = read_chunk(*bytes, 0);
    const auto replace_source = [&](ByteSourcePtr changed) {
        bytes = std::move(changed);
        start = read_chunk(*bytes, 0);
    };
    if (const std::string_view from = encoding_of_start(start); from != utf8_encoding) {
        const auto convert = [from](std::string_view& rest) { return recode(rest, from); };
        replace_source(std::make_shared<ConvertedBytes>(bytes, convert));
    }
    if (start.starts_with(utf8_bom)) replace_source(std::make_shared<BytesAfterBom>(bytes));
    if (start.find('\n') == std::string::npos && start.find('\r') < start.size() - 1 && is_text(start))
        return std::make_shared<ConvertedBytes>(bytes, with_line_feeds);
    return bytes;
}

}  // namespace oscar::formats
