#include <array>
#include <cmath>

#include "base/text.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/functions/functions.hpp"
#include "director/intrinsics.hpp"
#include "director/tasks.hpp"
#include "director/values/budget.hpp"
#include "director/values/sequences.hpp"

namespace oscar::inline director {
namespace {

Value count(Director& director, Arguments arguments) {
    const Value value = plain_value(arguments[0]);
    if (const auto* text = value.as<Text>()) return static_cast<double>(text->characters());
    if (!value.is(Type::list) && !value.is(Type::object))
        throw wrong_type("`count`", "a list or text", value);
    return deliver(director, value, {symbol::count, Suffix::query}, {});
}

Block& block_for(const char* function, const Value& argument) {
    auto* block = argument.as<Block>();
    if (block == nullptr) throw wrong_type(function, "a block such as `|x| x * 2`", argument);
    return *block;
}

Value map(Director& director, Arguments arguments) {
    return map_task(
        director.heap, items_of(arguments[0], "`map`"), block_for("`map`", arguments[1]),
        [](Heap& heap, const auto&, std::vector<Value> results) { return heap.list(std::move(results)); });
}

Value filter(Director& director, Arguments arguments) {
    return map_task(director.heap, items_of(arguments[0], "`filter`"), block_for("`filter`", arguments[1]),
                    [](Heap& heap, const std::vector<Value>& items, const std::vector<Value>& results) {
                        std::vector<Value> accepted;
                        for (std::size_t i = 0; i < items.size(); ++i) {
                            if (is_true(results[i])) accepted.push_back(items[i]);
                        }
                        return heap.list(std::move(accepted));
                    });
}

Value sorted_by(Heap& heap, const std::vector<Value>& items, const std::vector<Value>& keys) {
    std::vector<std::pair<Value, Value>> pairs;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const Value key = plain_value(keys[i]);
        if (!key.is(Type::text) && !Convert<double>::from(key))
            throw wrong_type("`sort`", "numbers or texts", key);
        pairs.emplace_back(key, items[i]);
    }
    std::stable_sort(pairs.begin(), pairs.end(),
                     [](const auto& a, const auto& b) { return less(a.first, b.first, false); });
    std::vector<Value> sorted(items.size());
    std::transform(pairs.begin(), pairs.end(), sorted.begin(), [](const auto& pair) { return pair.second; });
    return heap.list(std::move(sorted));
}

Value sort(Director& director, Arguments arguments) {
    const std::vector<Value> items = items_of(arguments[0], "`sort`");
    if (arguments.size() == 1) return sorted_by(director.heap, items, items);
    return map_task(director.heap, items, block_for("`sort`", arguments[1]), sorted_by);
}

Value concat(Director& director, Arguments arguments) {
    const auto is_text = [](const Value& value) { return value.is(Type::text); };
    if (!arguments.empty() && std::ranges::all_of(arguments, is_text))
        return joined_texts(director.heap, arguments);
    std::vector<Value> parts(arguments.begin(), arguments.end());
    for (Value& part : parts) {
        if (part.is(Type::object) && plain_value(part).is(Type::list)) part = plain_value(part);
    }
    return joined_lists(director.heap, parts);
}

Value sum(Director& director, Arguments arguments) {
    Value total = 0.0;
    for (const Value& item : items_of(arguments[0], "`sum`"))
        total = arithmetic(director.heap, '+', total, item);
    return total;
}

Value slice(Director& director, Arguments arguments) {
    const auto* text = arguments[0].as<Text>();
    const List* list = text == nullptr ? &list_of(director.heap, arguments[0], "`slice`") : nullptr;
    const int size = text != nullptr ? text->characters() : static_cast<int>(list->items.size());
    const auto bound = [&](const Value& given) {
        const int index = from_value<int>(given, "`slice`");
        return std::clamp(index < 0 ? index + size : index, 0, size);
    };
    const int from = bound(arguments[1]);
    const int to = std::max(arguments.size() > 2 ? bound(arguments[2]) : size, from);
    return text != nullptr ? slice_of(director.heap, *text, from, to)
                           : slice_of(director.heap, *list, from, to);
}

Value reverse(Director& director, Arguments arguments) {
    const std::vector<Value> items = items_of(arguments[0], "`reverse`");
    return director.heap.list({items.rbegin(), items.rend()});
}

Value find(Director& /*director*/, Arguments arguments) {
    if (const auto* text = arguments[0].as<Text>()) {
        const std::size_t at = text->text.find(from_value<std::string>(arguments[1], "a search in text"));
        if (at == std::string::npos) return {};
        return static_cast<double>(count_characters(text->text.substr(0, at)));
    }
    const std::vector<Value> items = items_of(arguments[0], "a search");
    const auto found = std::find_if(items.begin(), items.end(),
                                    [&](const Value& item) { return equal(item, arguments[1]); });
    return found != items.end() ? Value(static_cast<double>(found - items.begin())) : Value();
}

Value contains(Director& director, Arguments arguments) {
    return Value::boolean(!find(director, arguments).is_nil());
}

constexpr std::array<NativeFunction, 11> lists_table{{
    {"range(from, to, step)", 1, 3, "The numbers up to but without `to`. `range(n)` starts at 0.",
     make_range},
    {"count(x)", 1, 1, "How many values a list or collection has, or characters a text.", count},
    {"map(list, block)", 2, 2, "The block's result for each value.", map},
    {"filter(list, block)", 2, 2, "The values for which the block is true.", filter},
    {"sort(list, block)", 1, 2,
     "In rising order of the block's results, or of the values. Ties keep their order.", sort},
    {"reverse(list)", 1, 1, "From last to first.", reverse},
    {"concat(lists...)", 0, unlimited_arguments, "The lists, or the texts, joined end to end.", concat},
    {"slice(x, from, to)", 2, 3,
     "The part of a list or text up to but without `to`. Below 0 counts from the end.", slice},
    {"find(x, part)", 2, 2, "Where a value first stands in a list, or a text in a text; nil if nowhere.",
     find},
    {"contains(x, part)", 2, 2, "Whether `find` finds it.", contains},
    {"sum(list)", 1, 1, "The sum of numbers or of vectors.", sum},
}};

}  // namespace

const List& list_of(Heap& heap, const Value& sequence, std::string_view what) {
    const auto* list = plain_value(sequence).as<List>();
    return list != nullptr ? *list : *heap.list(items_of(sequence, what)).as<List>();
}

std::span<const NativeFunction> list_functions() {
    return lists_table;
}

}  // namespace oscar::inline director
