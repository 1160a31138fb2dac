#pragma once

#include <string>

namespace oscar {

/// A name with `%d` or `%05d` in it. Any other `%` is just a character.
class NamePattern {
public:
    explicit NamePattern(const std::string& path);

    bool is_numbered() const { return !after_.empty(); }
    std::string name(std::size_t frame) const;
    /// Removes the files that an earlier, longer run has left from this number on, up to the first gap.
    void remove_from(std::size_t frame) const;

private:
    std::string before_;
    std::string after_;
    int digits_ = 1;
};

}  // namespace oscar
