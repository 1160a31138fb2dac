#pragma once

// A guard that sets a variable, and restores it at the end of the scope.

#include <utility>

namespace oscar {

template <class T>
class Temporarily {
public:
    Temporarily(T& variable, T value)
        : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
    Temporarily(const Temporarily&) = delete;
    Temporarily& operator=(const Temporarily&) = delete;
    ~Temporarily() { variable_ = std::move(before_); }

private:
    T& variable_;
    T before_;
};

}  // namespace oscar
