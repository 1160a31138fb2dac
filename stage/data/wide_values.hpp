#pragma once

// Fields hold floats. A field whose values floats would spoil, such as 101325.001 to 101325.003, 1e39 or a
// large id, is *wide*: the owner of its array of floats also holds the doubles that they were rounded from.
// They belong to the array and not to the field, so code that puts in other floats cannot leave stale doubles
// behind.

#include <cmath>

#include "stage/data/field.hpp"

namespace oscar::inline stage {

/// The field's doubles, or null if it is not wide.
const SharedArray<double>* wide_values(const Field& field);

/// Makes a field, which is wide only if floats would spoil its values.
Field field_from(std::string name, const SharedArray<double>& values, std::size_t width = 1,
                 bool on_cells = false);
inline Field field_from(std::string name, SharedArray<float> values, std::size_t width = 1,
                        bool on_cells = false) {
    return Field::of(std::move(name), std::move(values), width, on_cells);
}
/// The same for doubles as a binary file has them, at any address. They are copied only if it is wide.
Field field_from_packed(std::string name, std::string_view doubles, std::size_t width, bool on_cells);
/// Makes a field of values that were computed from floats. It is wide only if they exceed a float's range.
Field field_from_rounded(std::string name, const SharedArray<double>& values, std::size_t width,
                         bool on_cells);

/// Rounds a number to a float, unless it is too large or too small for one.
double as_float_if_fits(double number);
/// Whether floats can tell the values of this range apart.
bool suits_floats(const Range& range);

/// Calls `visit` with the best values that the field has, an array of floats or of doubles.
auto with_values(const Field& field, const auto& visit) {
    const SharedArray<double>* wide = wide_values(field);
    return wide != nullptr ? visit(*wide) : visit(field.values);
}

/// Copies the field's most precise values into a vector of doubles.
std::vector<double> doubles_of(const Field& field);

/// Reads a field's most precise values one at a time. The field must outlive the reader.
class FieldValues {
public:
    explicit FieldValues(const Field& field)
        : floats_(field.values.data()),
          wide_(wide_values(field) != nullptr ? wide_values(field)->data() : nullptr),
          width_(field.width()) {}

    bool is_wide() const { return wide_ != nullptr; }
    double operator[](std::size_t index) const { return is_wide() ? wide_[index] : floats_[index]; }
    /// A scalar's value, or a vector's magnitude.
    double scalar_at(std::size_t item) const;

private:
    const float* floats_;
    const double* wide_;
    std::size_t width_;
};

/// `Field::numbers` as a field with one component, at full precision.
Field scalars_of(const Field& field);
/// Each item's component `c` is `factors[c]` times what was its component `order[c]`.
Field rearranged(const Field& field, const std::vector<std::size_t>& order,
                 const std::vector<float>& factors = {});

}  // namespace oscar::inline stage
