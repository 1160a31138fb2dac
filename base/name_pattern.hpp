#pragma once

// File names with a frame number in them, as `%d` or `%05d`.

#include <string>

namespace oscar::inline base {

/// `%%` is a percent sign, and so is any `%` that does not start a number field.
class NamePattern {
public:
    explicit NamePattern(const std::string& path);

    /// Escapes `name`, so that it has no number field.
    static std::string literal(std::string_view name);
    /// The pattern for a `path` that ends in what the user `typed`. The folder before that part is escaped.
    static std::string typed_in(const std::string& path, const std::string& typed);

    bool is_numbered() const { return !after_.empty(); }
    std::string name(std::size_t frame) const;

private:
    std::string before_;
    std::string after_;
    int digits_ = 1;
};

}  // namespace oscar::inline base
