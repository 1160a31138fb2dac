#include "formats/fields/foam/foam_list.hpp"

#include <optional>

#include "base/linux/mapping.hpp"

namespace oscar::formats {
namespace {

using Labels = PackedArray<std::int32_t>;

/// Takes the runs, if they reach to a closing bracket.
bool take_runs(FoamTokenizer& text, const std::vector<NumberRun>& runs) {
    text.take_bytes(runs.back().text.end() - text.rest().view.begin(), 1);
    return text.peek() == ")";
}

std::optional<FoamSublists> sublists_in_runs(FoamTokenizer text, std::size_t count) {
    const std::vector<NumberRun> runs = split_into_runs(text.rest().view, true);
    const auto is_odd = [](const NumberRun& run) { return run.numbers < run.groups; };
    if (runs.empty() || runs.back().first_group + runs.back().groups != count ||
        std::ranges::any_of(runs, is_odd) || !take_runs(text, runs))
        return std::nullopt;
    const std::size_t size = runs.back().first_number + runs.back().numbers - count;
    if (size > INT32_MAX) throw text.too_long_error();
    Buffer<std::int32_t> offsets(count + 1);
    Buffer<std::int32_t> labels(size);
    offsets[0] = 0;
    const auto parse = [&](const NumberRun& run) {
        const std::size_t first = run.first_number - run.first_group;
        return parse_sized_groups(run.text, std::span(labels).subspan(first, run.numbers - run.groups),
                                  std::span(offsets).subspan(run.first_group + 1, run.groups), first);
    };
    if (!parse_all_runs(runs, parse)) return std::nullopt;
    return FoamSublists{Labels::of(std::move(offsets)), Labels::of(std::move(labels))};
}

FoamSublists sublists_word_by_word(FoamTokenizer& text, std::size_t count) {
    Buffer<std::int32_t> offsets(1, 0);
    Buffer<std::int32_t> labels;
    for (std::size_t i = 0; i < count; ++i) {
        text.take_list(labels, 1, 1);
        if (labels.size() > INT32_MAX) throw text.too_long_error();
        offsets.push_back(static_cast<std::int32_t>(labels.size()));
    }
    text.expect(")");
    return {Labels::of(std::move(offsets)), Labels::of(std::move(labels))};
}

}  // namespace

template <class T>
FoamList<T>::FoamList(FoamTokenizer& text, std::size_t width, std::size_t max_repeat)
    : start_(text), width_(width), max_repeat_(max_repeat) {
    if (take_unparsed(text)) {
        text.expect(")");
        return;
    }
    runs_.clear();
    text = start_;
    ready_ = word_by_word(text);
    size_ = ready_.size();
}

template <class T>
bool FoamList<T>::take_unparsed(FoamTokenizer& text) {
    if (text.peek() == "(") return false;
    size_ = text.take_count() * width_;
    if (text.peek() != "(") return false;
    text.take();
    if (text.is_binary()) {
        const std::string_view bytes = text.take_bytes(size_, text.binary_size<T>());
        (text.is_native<T>() ? ready_.bytes.view : encoded_) = bytes;
        ready_.bytes.owner = text.rest().owner;
        return true;
    }
    if (text.skip_internal_values()) return true;
    // A spherical tensor is one number in brackets.
    has_brackets_ = width_ > 1 || (!std::is_integral_v<T> && text.peek() == "(");
    runs_ = split_into_runs(text.rest().view, has_brackets_);
    const auto is_whole = [&](const NumberRun& run) {
        return !has_brackets_ || run.numbers == run.groups * width_;
    };
    return !runs_.empty() && runs_.back().first_number + runs_.back().numbers == size_ &&
           std::ranges::all_of(runs_, is_whole) && take_runs(text, runs_);
}

template <class T>
PackedArray<T> FoamList<T>::word_by_word(FoamTokenizer& text) const {
    Buffer<T> numbers;
    text.take_list(numbers, width_, max_repeat_);
    return PackedArray<T>::of(std::move(numbers));
}

template <class T>
bool FoamList<T>::parse(const NumberRun& run, T* out) const {
    return parse_run(run.text, has_brackets_ ? width_ : 0, std::span(out, run.numbers));
}

template <class T>
PackedArray<T> FoamList<T>::parsed_again() const {
    FoamTokenizer text = start_;
    PackedArray<T> numbers = word_by_word(text);
    if (numbers.size() != size_) throw text.parse_error("this file changed while it was being read");
    return numbers;
}

template <class T>
void FoamList<T>::for_each_run(const Visitor& visit) const {
    const auto decode_block = [&](Block block) {
        const std::size_t size = start_.binary_size<T>();
        const std::string_view bytes = encoded_.substr(block.begin * size, block.size() * size);
        Buffer<T> numbers(block.size());
        start_.decode<T>(bytes, numbers);
        visit(block.begin, PackedArray<T>::view_of(numbers));
        release_mapped(bytes);
    };
    if (!encoded_.empty()) return for_each_block(size_, decode_block, default_block_size * width_);
    if (runs_.empty()) return for_each_run_of(ready_, width_, visit);
    const auto visit_run = [&](const NumberRun& run) {
        Buffer<T> numbers(run.numbers);
        if (!parse(run, numbers.data())) return false;
        visit(run.first_number, PackedArray<T>::view_of(numbers));
        return true;
    };
    if (!parse_all_runs(runs_, visit_run)) for_each_run_of(parsed_again(), width_, visit);
}

template <class T>
PackedArray<T> FoamList<T>::all() const {
    if (encoded_.empty() && runs_.empty()) return ready_;
    Buffer<T> numbers(size_);
    if (!encoded_.empty()) {
        for_each_run([&](std::size_t first, const PackedArray<T>& run) {
            std::memcpy(&numbers[first], run.bytes.view.data(), run.bytes.view.size());
        });
    }
    const auto parse_in_place = [&](const NumberRun& run) {
        return parse(run, numbers.data() + run.first_number);
    };
    return parse_all_runs(runs_, parse_in_place) ? PackedArray<T>::of(std::move(numbers)) : parsed_again();
}

template class FoamList<double>;
template class FoamList<std::int32_t>;

template <class T>
void for_each_run_of(const PackedArray<T>& numbers, std::size_t width,
                     const typename FoamList<T>::Visitor& visit) {
    const auto visit_block = [&](Block block) {
        const std::string_view bytes = numbers.bytes_of(block.begin, block.end);
        visit(block.begin, {{bytes, nullptr}});
        release_mapped(bytes);
    };
    for_each_block(numbers.size(), visit_block, default_block_size * width);
}
template void for_each_run_of(const PackedArray<double>&, std::size_t, const FoamList<double>::Visitor&);

FoamSublists read_foam_sublists(FoamTokenizer& text, bool is_compact) {
    if (is_compact) {
        const FoamList<std::int32_t> offsets(text, 1, 1);
        const FoamList<std::int32_t> labels(text, 1, 1);
        return {offsets.size() > 0 ? offsets.all() : Labels::of(std::vector<std::int32_t>{0}), labels.all()};
    }
    const std::size_t count = text.take_count();
    text.expect("(");
    std::optional<FoamSublists> lists = text.is_binary() ? std::nullopt : sublists_in_runs(text, count);
    return lists ? std::move(*lists) : sublists_word_by_word(text, count);
}

}  // namespace oscar::formats
