#pragma once

#include <string>

namespace oscar {

/// A name with `%d` or `%05d` in it. `%%` is a percent sign, and so is any other `%`.
class NamePattern {
public:
    explicit NamePattern(const std::string& path);

    /// The pattern that stands for just this name.
    static std::string literal(std::string_view name);
    /// The pattern for a path that ends in what was `typed`. The folder in front of that holds no number.
    static std::string typed_in(const std::string& path, const std::string& typed);

    bool is_numbered() const { return !after_.empty(); }
    std::string name(std::size_t frame) const;

private:
    std::string before_;
    std::string after_;
    int digits_ = 1;
};

}  // namespace oscar
