#include "formats/fields/common/stored_numbers.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <map>

#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"
#include "base/text.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

template <class Stored>
Stored with_bytes_reversed(Stored number) {
    if constexpr (sizeof(Stored) == 1) return number;
    if constexpr (sizeof(Stored) == 2)
        return std::bit_cast<Stored>(__builtin_bswap16(std::bit_cast<std::uint16_t>(number)));
    if constexpr (sizeof(Stored) == 4)
        return std::bit_cast<Stored>(__builtin_bswap32(std::bit_cast<std::uint32_t>(number)));
    if constexpr (sizeof(Stored) == 8)
        return std::bit_cast<Stored>(__builtin_bswap64(std::bit_cast<std::uint64_t>(number)));
}

template <class Stored, class T>
void convert_all(const char* bytes, bool is_big_endian, std::span<T> numbers) {
    const auto stored_at = [bytes](std::size_t i) {
        Stored number{};
        std::memcpy(&number, bytes + i * sizeof(Stored), sizeof(Stored));
        return number;
    };
    if (is_big_endian) {
        for (std::size_t i = 0; i < numbers.size(); ++i)
            numbers[i] = converted_number<T>(with_bytes_reversed(stored_at(i)));
    } else if (std::is_same_v<T, Stored>) {
        std::memcpy(numbers.data(), bytes, numbers.size_bytes());
    } else {
        for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = converted_number<T>(stored_at(i));
    }
}

void release_numbers(const StoredArray& array, Block block) {
    const auto offset_of = [&](std::size_t index) {
        return static_cast<std::size_t>(array.type.bytes_for(index));
    };
    release_mapped(array.bytes.view.substr(offset_of(block.begin), offset_of(block.size())));
}

/// Releasing mapped pages stops all cores for a moment, so these blocks are long.
constexpr std::size_t decoding_block_size = 1 << 17;

}  // namespace

double NumberType::bytes_for(std::uint64_t count) const {
    const auto many = static_cast<double>(count);
    return kind == Kind::bit ? std::ceil(many / 8) : many * static_cast<double>(size);
}

std::optional<NumberType> number_type_named(std::string_view name) {
    using enum NumberType::Kind;
    static const std::map<std::string, NumberType> types{{"float32", {real, 4}},
                                                         {"float", {real, 4}},
                                                         {"float64", {real, 8}},
                                                         {"double", {real, 8}},
                                                         {"int8", {signed_integer, 1}},
                                                         {"char", {signed_integer, 1}},
                                                         {"signed_char", {signed_integer, 1}},
                                                         {"int16", {signed_integer, 2}},
                                                         {"short", {signed_integer, 2}},
                                                         {"int32", {signed_integer, 4}},
                                                         {"int", {signed_integer, 4}},
                                                         {"vtkidtype", {signed_integer, 4}},
                                                         {"int64", {signed_integer, 8}},
                                                         {"long", {signed_integer, 8}},
                                                         {"uint8", {unsigned_integer, 1}},
                                                         {"unsigned_char", {unsigned_integer, 1}},
                                                         {"uint16", {unsigned_integer, 2}},
                                                         {"unsigned_short", {unsigned_integer, 2}},
                                                         {"uint32", {unsigned_integer, 4}},
                                                         {"unsigned_int", {unsigned_integer, 4}},
                                                         {"uint64", {unsigned_integer, 8}},
                                                         {"unsigned_long", {unsigned_integer, 8}},
                                                         {"bit", {bit, 1}}};
    const std::string lowered = lower_case(name);
    const auto found = types.find(lowered.starts_with("vtktype") ? lowered.substr(7) : lowered);
    return found != types.end() ? std::optional(found->second) : std::nullopt;
}

template <class T>
void StoredArray::copy(std::size_t first, std::span<T> numbers) const {
    if (numbers.empty()) return;
    if (type.kind == NumberType::Kind::bit) {
        for (std::size_t i = first; i < first + numbers.size(); ++i)
            numbers[i - first] =
                static_cast<T>(static_cast<unsigned char>(bytes.view[i / 8]) >> (7 - i % 8) & 1U);
        return;
    }
    const auto as = [&]<class Stored>(Stored) {
        convert_all<Stored>(bytes.view.data() + first * sizeof(Stored), is_big_endian, numbers);
    };
    const auto as_integer = [&]<class Signed>(Signed tag) {
        return type.kind == NumberType::Kind::signed_integer ? as(tag) : as(std::make_unsigned_t<Signed>());
    };
    if (type.kind == NumberType::Kind::real) return type.is_float() ? as(0.0F) : as(0.0);
    if (type.size == 1) return as_integer(std::int8_t());
    if (type.size == 2) return as_integer(std::int16_t());
    if (type.size == 4) return as_integer(std::int32_t());
    as_integer(std::int64_t());
}

template <class T>
Buffer<T> StoredArray::all() const {
    Buffer<T> numbers(count);
    const auto decode = [&](Block block) {
        copy(block.begin, std::span(numbers).subspan(block.begin, block.size()));
        release_numbers(*this, block);
    };
    for_each_block(count, decode, decoding_block_size);
    return numbers;
}

Bytes StoredArray::packed_doubles() const {
    return type == NumberType::of<double>() && !is_big_endian ? slice(0, count).bytes
                                                              : of(all<double>()).bytes;
}

Field StoredArray::as_field(std::string name, std::size_t width, bool on_cells) const {
    if (type.fits_floats()) return Field::of(std::move(name), all<float>(), width, on_cells);
    const Bytes doubles = packed_doubles();
    Field field = field_from_packed(std::move(name), doubles.view, width, on_cells);
    release_mapped(doubles.view);
    return field;
}

template <class T>
void interleave(std::span<const StoredComponent> components, std::span<T> rows, double undefined) {
    constexpr std::size_t batch = 1 << 10;
    const std::size_t width = components.size();
    const auto write_rows = [&](Block block) {
        std::array<T, batch> column;  // NOLINT(*-member-init): each batch fills it
        for (std::size_t first = block.begin; first < block.end; first += batch) {
            const std::span own = std::span(column).first(std::min(batch, block.end - first));
            for (std::size_t c = 0; c < width; ++c) {
                if (components[c].numbers.count > 0) {
                    components[c].numbers.copy(first, own);
                } else {
                    std::ranges::fill(own, static_cast<T>(components[c].constant));
                }
                for (std::size_t i = 0; i < own.size(); ++i)
                    rows[(first + i) * width + c] = own[i] == static_cast<T>(undefined) ? NAN : own[i];
            }
        }
        for (const StoredComponent& component : components) {
            if (component.numbers.count > 0) release_numbers(component.numbers, block);
        }
    };
    for_each_block(rows.size() / width, write_rows, decoding_block_size);
}

PointSet points_of_components(const std::array<StoredComponent, 3>& axes, double undefined) {
    Buffer<double> rows(3 * axes[0].numbers.count);
    interleave<double>(axes, rows, undefined);
    PointSet points;
    points.set_packed_points(StoredArray::of(std::move(rows)).bytes.view);
    return points;
}

template void StoredArray::copy(std::size_t, std::span<float>) const;
template Buffer<float> StoredArray::all() const;
template void StoredArray::copy(std::size_t, std::span<double>) const;
template Buffer<double> StoredArray::all() const;
template void StoredArray::copy(std::size_t, std::span<std::int32_t>) const;
template Buffer<std::int32_t> StoredArray::all() const;
template void StoredArray::copy(std::size_t, std::span<std::int64_t>) const;
template Buffer<std::int64_t> StoredArray::all() const;
template void interleave(std::span<const StoredComponent>, std::span<float>, double);
template void interleave(std::span<const StoredComponent>, std::span<double>, double);

}  // namespace oscar::formats
