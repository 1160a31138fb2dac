#include "formats/particles/label_builders.hpp"

#include <cmath>

#include "base/for_each_block.hpp"
#include "base/numbers.hpp"

namespace oscar::formats {
namespace {

/// `convert` gets the number of a part, and one of its values.
Buffer<float> joined_labels(std::span<const LabelValues* const> parts, const auto& convert) {
    std::vector<std::size_t> starts{0};
    for (const LabelValues* part : parts) starts.push_back(starts.back() + part->size());
    Buffer<float> values(starts.back());
    for_each_index(parts.size(), [&](std::size_t part) {
        const LabelValues& own = *parts[part];
        for (std::size_t row = 0; row < own.size(); ++row)
            values[starts[part] + row] = convert(part, own[row]);
    });
    return values;
}

}  // namespace

Field LabelValues::join(std::string name, std::span<const LabelValues* const> parts) {
    return Field::of(std::move(name),
                     joined_labels(parts, [](std::size_t /*part*/, float value) { return value; }));
}

float CategoryFieldBuilder::index_of(std::string_view word) {
    const auto [kind, is_new] =
        index_by_name_.try_emplace(std::string(word), static_cast<float>(categories_.size()));
    if (is_new) categories_.emplace_back(word);
    return kind->second;
}

void CategoryFieldBuilder::add(std::string_view word) {
    // Most names fit in one number, for which a small cache is faster than the hash map.
    std::uint64_t key = 1;
    if (word.size() >= sizeof key) return values_.add(index_of(word));
    for (const unsigned char letter : word) key = key << 8U | letter;
    CacheSlot& cached = cache_[key * 0x9E37'79B9'7F4A'7C15U >> 58U];
    if (cached.key != key) cached = {key, index_of(word)};
    values_.add(cached.index);
}

Field CategoryFieldBuilder::join(std::string name, std::span<const CategoryFieldBuilder* const> parts) {
    CategoryFieldBuilder whole;
    std::vector<std::vector<float>> indices;
    std::vector<const LabelValues*> values;
    for (const CategoryFieldBuilder* part : parts) {
        indices.emplace_back();
        for (const std::string& kind : part->categories_) indices.back().push_back(whole.index_of(kind));
        values.push_back(&part->values_);
    }
    Range numbers;
    for (const std::string& kind : whole.categories_) numbers.add(parse_number(kind).value_or(NAN));
    const auto in_whole = [&](std::size_t part, float own) {
        return indices[part][static_cast<std::uint32_t>(own)];
    };
    return {{.name = std::move(name),
             .range = numbers,
             .components = {numbers},
             .categories = std::move(whole.categories_)},
            joined_labels(values, in_whole)};
}

}  // namespace oscar::formats
