#include "formats/takes/field_codec.hpp"

#include <bit>
#include <utility>

#include "base/assert.hpp"
#include "base/error.hpp"

namespace oscar::formats {

static_assert(std::endian::native == std::endian::little);

void put_varint(std::string& bytes, std::uint64_t number) {
    for (; number >= 128; number >>= 7U) bytes += static_cast<char>(number | 128U);
    bytes += static_cast<char>(number);
}

std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<std::uint8_t>(bytes[0]);
        bytes.remove_prefix(1);
        number |= std::uint64_t{byte & 127U} << shift;
        if (byte < 128) return number;
    }
    throw Error("the stored data ends too early");
}

std::string_view take_stored_bytes(std::string_view& bytes, std::uint64_t count) {
    if (count > bytes.size()) throw Error("the stored data ends too early");
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
}

Error newer_format_error() {
    return Error("this take holds a kind of thing that this OSCAR does not know")
        .hint("a later OSCAR may have made it");
}

bool FieldCodec::find_field(std::uint32_t number) {
    OSCAR_ASSERT(number > last_number_, "the numbers of a schema's fields ascend");
    last_number_ = number;
    if (!is_reading_) {
        put_varint(written_, number);
        return true;
    }
    while (!rest_.empty()) {
        std::string_view after = rest_;
        const std::uint64_t found = take_varint(after);
        if (found > number) return false;
        rest_ = after;
        if (found == number) return true;
        const std::uint64_t length = take_varint(rest_);
        take_stored_bytes(rest_, length);
    }
    return false;
}

FieldCodec::Outer FieldCodec::open() {
    Outer outer{written_.size(), {}, std::exchange(last_number_, 0)};
    if (is_reading_) {
        const std::uint64_t length = take_varint(rest_);
        const std::string_view value = take_stored_bytes(rest_, length);
        outer.rest = std::exchange(rest_, value);
    } else {
        written_ += '\0';  // Room for the length, which mostly needs one byte.
    }
    return outer;
}

void FieldCodec::close(const Outer& outer) {
    rest_ = outer.rest;
    last_number_ = outer.last_number;
    if (is_reading_) return;
    const std::size_t length = written_.size() - outer.start - 1;
    if (length < 128) {
        written_[outer.start] = static_cast<char>(length);
        return;
    }
    std::string prefix;
    put_varint(prefix, length);
    written_.replace(outer.start, 1, prefix);
}

void FieldCodec::raw_bytes(void* data, std::size_t size) {
    if (is_reading_)
        take_stored_bytes(rest_, size).copy(static_cast<char*>(data), size);
    else
        written_.append(static_cast<const char*>(data), size);
}

void FieldCodec::text(std::string& value) {
    if (is_reading_)
        value = rest_;
    else
        written_ += value;
}

void FieldCodec::check_known(bool is_known) const {
    OSCAR_ASSERT(is_known || is_reading_, "a schema lists every value of its enum");
    if (!is_known) throw newer_format_error();
}

void schema(FieldCodec& codec, bool& flag) {
    std::uint8_t byte = flag ? 1 : 0;
    codec.raw(byte);
    if (codec.is_reading()) flag = byte != 0;
}

}  // namespace oscar::formats
