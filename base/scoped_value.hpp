#pragma once

// A guard that sets a variable, and restores it at the end of the scope.

#include <utility>

namespace oscar::inline base {

template <class T>
class ScopedValue {
public:
    ScopedValue(T& variable, T value)
        : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
    ScopedValue(const ScopedValue&) = delete;
    ScopedValue& operator=(const ScopedValue&) = delete;
    ~ScopedValue() { variable_ = std::move(saved_); }

private:
    T& variable_;
    T saved_;
};

}  // namespace oscar::inline base
