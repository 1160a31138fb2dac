#pragma once

// Decodes arrays of binary numbers of any type and byte order, at any address. `T` is `float`, `double`,
// `std::int32_t` or `std::int64_t`. A number that an integer `T` cannot hold becomes -1.

#include <cmath>
#include <optional>
#include <span>
#include <string>

#include "base/bytes.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::formats {

struct NumberType {
    enum class Kind : std::uint8_t { real, signed_integer, unsigned_integer, bit };
    Kind kind = Kind::real;
    std::size_t size = sizeof(float);  ///< In bytes.

    template <class T>
    static NumberType of() {
        return {std::is_integral_v<T> ? Kind::signed_integer : Kind::real, sizeof(T)};
    }
    bool is_float() const { return *this == of<float>(); }
    /// Whether a float holds each of its numbers exactly.
    bool fits_floats() const { return is_float() || size <= 2; }
    /// Returns a double, so that no count can overflow it.
    double bytes_for(std::uint64_t count) const;
    bool operator==(const NumberType&) const = default;
};

/// Looks up a type by its name in VTK's XML or legacy files. Nullopt for strings and the like.
std::optional<NumberType> number_type_named(std::string_view name);

template <class T, class Stored>
T converted_number(Stored number) {
    if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(number);
    } else if constexpr (std::is_integral_v<Stored>) {
        return std::in_range<T>(number) ? static_cast<T>(number) : -1;
    } else {
        const bool fits = std::abs(number) < -static_cast<double>(std::numeric_limits<T>::min());
        return fits && static_cast<Stored>(static_cast<T>(number)) == number ? static_cast<T>(number) : -1;
    }
}

/// Numbers as a file has them. The bytes must be long enough for `count`.
struct StoredArray {
    Bytes bytes;
    NumberType type;
    std::size_t count = 0;
    bool is_big_endian = false;

    template <class T>
    static StoredArray of(Buffer<T> numbers) {
        const auto kept = std::make_shared<const Buffer<T>>(std::move(numbers));
        return {{{reinterpret_cast<const char*>(kept->data()), kept->size() * sizeof(T)}, kept},
                NumberType::of<T>(),
                kept->size()};
    }
    /// Not for bits.
    StoredArray slice(std::size_t first, std::size_t length) const {
        return {{bytes.view.substr(first * type.size, length * type.size), bytes.owner},
                type,
                length,
                is_big_endian};
    }

    /// Decodes those from `first` on, on this thread.
    template <class T>
    void copy(std::size_t first, std::span<T> numbers) const;
    /// Decodes them on all cores.
    template <class T>
    Buffer<T> all() const;
    /// The numbers as this machine's doubles, which are the same bytes if they can be.
    Bytes packed_doubles() const;
    /// The field is wide only if floats would spoil the numbers.
    Field as_field(std::string name, std::size_t width, bool on_cells) const;
};

/// One component of a vector. If it has no numbers, it is `constant` throughout.
struct StoredComponent {
    StoredArray numbers;
    double constant = 0;
};

/// Fills `rows` with the components side by side. A number that equals `undefined` becomes NaN.
template <class T>
void interleave(std::span<const StoredComponent> components, std::span<T> rows, double undefined = NAN);
/// The first component says how many points there are.
PointSet points_of_components(const std::array<StoredComponent, 3>& axes, double undefined = NAN);

}  // namespace oscar::formats
