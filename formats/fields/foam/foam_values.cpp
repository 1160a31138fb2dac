#include "formats/fields/foam/foam_values.hpp"

#include <fmt/core.h>

#include <cfloat>
#include <cmath>

#include "base/numbers.hpp"

namespace oscar::formats {
namespace {

/// The numbers among an entry's words, from index `first` on.
std::vector<double> numbers_of_entry(const FoamEntry& entry, std::size_t first) {
    std::vector<double> numbers;
    for (std::size_t i = first; i < entry.words.size(); ++i) {
        const std::string& word = entry.words[i];
        if (word == "(" || word == ")") continue;
        const std::optional<double> number = parse_number(word);
        if (!number) throw FoamUnevaluable{word};
        numbers.push_back(*number);
    }
    return numbers;
}

/// Puts the components in the standard order, and adds the level.
Buffer<double> adjusted(const PackedArray<double>& numbers, std::size_t width, const FoamItem& level) {
    constexpr std::array<std::size_t, 6> symmetric{0, 3, 5, 1, 4, 2};
    Buffer<double> items(numbers.size());
    for (std::size_t at = 0; at < items.size(); at += width) {
        for (std::size_t c = 0; c < width; ++c)
            items[at + c] = numbers[at + (width == 6 ? symmetric[c] : c)] + level[c];
    }
    return items;
}

/// Returns false if a number is nearly too small for a float, or so large that it may be an id.
template <class T>
bool convert_numbers(const PackedArray<double>& numbers, T* out) {
    constexpr std::size_t lanes = 16;
    unsigned is_extreme = 0;
    const auto convert = [&](double number) {
        // Adding 0 turns -0 into 0.
        const auto rounded = static_cast<T>(number + 0.0);
        const T size = std::abs(rounded);
        is_extreme |= static_cast<unsigned>(size <= FLT_MIN) | static_cast<unsigned>(size >= 0x1p24F);
        return rounded;
    };
    std::size_t done = 0;
    // With a constant count, the loop vectorises.
    for (; done + lanes <= numbers.size(); done += lanes) {
        const auto some = numbers.items_at<std::array<double, lanes>>(done);
        for (std::size_t i = 0; i < lanes; ++i) out[done + i] = convert(some[i]);
    }
    for (; done < numbers.size(); ++done) out[done] = convert(numbers[done]);
    // Zeros have raised the flag too.
    for (std::size_t i = 0; is_extreme != 0 && i < numbers.size(); ++i) {
        const T size = std::abs(out[i]);
        if (size >= 0x1p24F || (size <= FLT_MIN && numbers[i] != 0)) return false;
    }
    return true;
}

}  // namespace

FoamValues::FoamValues(const FoamEntry& entry, std::size_t width, std::size_t count)
    : width_(width), count_(count) {
    if (entry.dictionary) throw FoamUnevaluable{entry.key};
    const std::string form = entry.words.empty() ? "" : entry.words[0];
    if (form != "nonuniform") {
        numbers_ = numbers_of_entry(entry, form == "uniform" || form == "constant" ? 1 : 0);
        if (numbers_.size() == width) return;
        throw Error(fmt::format("`{}` has {} components in place of {}", entry.key, numbers_.size(), width));
    }
    list_ = entry.list;
    if (!list_) numbers_ = numbers_of_entry(entry, entry.words.size() > 1 && entry.words[1] != "(" ? 2 : 1);
    const std::size_t size = list_ ? list_->size() : numbers_.size();
    if (size != width * count)
        throw FoamSizeMismatch{Error(
            fmt::format("`{}` has {} values, where the mesh needs {}", entry.key, size / width, count))};
}

void FoamValues::for_each_run(const FoamList<double>::Visitor& visit) const {
    using Numbers = PackedArray<double>;
    if (list_ && list_->width() == width_) return list_->for_each_run(visit);
    if (list_) return for_each_run_of(list_->all(), width_, visit);
    if (numbers_.size() != width_) return for_each_run_of(Numbers::view_of(numbers_), width_, visit);
    Buffer<double> repeated(std::min(count_, default_block_size) * width_);
    for (std::size_t at = 0; at < repeated.size(); at += width_) std::ranges::copy(numbers_, &repeated[at]);
    for_each_block(count_, [&](Block block) {
        visit(block.begin * width_, Numbers::view_of(std::span(repeated).first(block.size() * width_)));
    });
}

template <class T>
bool FoamValues::copy_to(T* out, const FoamItem& level) const {
    const bool is_adjusted = width_ == 6 || level != FoamItem{};
    std::atomic<bool> fits = true;
    for_each_run([&](std::size_t first, const PackedArray<double>& numbers) {
        if (!convert_numbers(
                is_adjusted ? PackedArray<double>::of(adjusted(numbers, width_, level)) : numbers,
                out + first))
            fits = false;
    });
    return fits;
}
template bool FoamValues::copy_to(float*, const FoamItem&) const;
template bool FoamValues::copy_to(double*, const FoamItem&) const;

}  // namespace oscar::formats
