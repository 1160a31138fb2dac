#pragma once

// Gathers labels row by row. Each block of a step has its own builders, which are joined into fields.

#include <array>
#include <bit>
#include <unordered_map>

#include "stage/data/field.hpp"

namespace oscar::formats {

/// Numbers that take no memory while they are all the same, as most labels are.
class LabelValues {
public:
    void add(float value) {
        if (count_ == 0) first_ = value;
        if (values_.empty() && !is_all(value)) values_.assign(count_, first_);
        if (!values_.empty()) values_.push_back(value);
        ++count_;
    }
    std::size_t size() const { return count_; }
    float operator[](std::size_t row) const { return values_.empty() ? first_ : values_[row]; }
    /// NaN counts as equal to itself.
    bool is_all(float value) const {
        return count_ == 0 || (values_.empty() &&
                               std::bit_cast<std::uint32_t>(value) == std::bit_cast<std::uint32_t>(first_));
    }

    static Field join(std::string name, std::span<const LabelValues* const> parts);

private:
    std::size_t count_ = 0;
    float first_ = 0;
    std::vector<float> values_;
};

/// Builds a categorical field, word by word. Each distinct word gets the next index.
class CategoryFieldBuilder {
public:
    void add(std::string_view word);
    bool is_all_empty() const { return categories_.empty() || categories_ == std::vector<std::string>{""}; }

    static Field join(std::string name, std::span<const CategoryFieldBuilder* const> parts);

private:
    struct CacheSlot {
        std::uint64_t key = 0;
        float index = 0;
    };

    float index_of(std::string_view word);

    std::array<CacheSlot, 64> cache_;
    LabelValues values_;
    std::vector<std::string> categories_;
    std::unordered_map<std::string, float> index_by_name_;
};

}  // namespace oscar::formats
