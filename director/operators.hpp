#pragma once

// The script language's operators on values: arithmetic, comparison, truth and indexing.

#include <cmath>

#include "director/values/heap.hpp"

namespace oscar::inline director {

/// Resolves a forward reference, and unwraps a variable object to its value. Other values are unchanged.
Value plain_value(const Value& value);

/// `sign` is one of `+ - * / % ^`. Lists work element by element, and `+` joins text.
Value arithmetic(Heap& heap, char sign, const Value& left, const Value& right);
/// The remainder has the sign of the divisor, so `-1 % 4` is 3.
double modulo(double number, double divisor);

inline double arithmetic(char sign, double left, double right) {
    switch (sign) {
        case '+': return left + right;
        case '-': return left - right;
        case '*': return left * right;
        case '/': return left / right;
        case '%': return modulo(left, right);
        default: return std::pow(left, right);
    }
}

/// A script's `==`.
bool equal(const Value& left, const Value& right);
/// A script's `<`, for two numbers or two texts. With `or_equal`, its `<=`.
bool less(const Value& left, const Value& right, bool or_equal);
/// Only `false`, `nil` and the variables that stand for them fail a condition.
inline bool is_true(const Value& given) {
    const Value value = given.is(Type::object) ? plain_value(given) : given;
    return value.is(Type::boolean) ? value.truth() : !value.is_nil();
}

/// `sequence[index]`, counting from 0; a negative index counts from the end.
Value element(const Value& sequence, const Value& index);
/// `sequence` with one element replaced.
Value with_element(Heap& heap, const Value& sequence, int index, const Value& replacement);

/// The position in a list of `count` values. An index below 0 counts from the end.
std::size_t checked_index(std::size_t count, std::int64_t index);

}  // namespace oscar::inline director
