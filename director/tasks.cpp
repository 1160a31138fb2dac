#include "director/tasks.hpp"

#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/operators.hpp"

namespace oscar {
namespace {

using Kind = Task::Step::Kind;

/// Takes one step for each item, then makes its result from the answers.
class EachItem final : public Task {
public:
    using Ask = std::function<Step(Director&, const Value& item)>;

    /// `captured` lists the values that the two functions hold.
    EachItem(std::vector<Value> items, std::vector<Value> captured, Ask ask, Conclude conclude)
        : items_(std::move(items)),
          captured_(std::move(captured)),
          ask_(std::move(ask)),
          conclude_(std::move(conclude)) {}

    Step next(Director& director, const Value& last) override {
        if (asked_ > 0) answers_.push_back(last);
        if (asked_ < items_.size()) return ask_(director, resolved(items_[asked_++]));
        return {Kind::done, conclude_(director.heap, items_, std::move(answers_))};
    }

    void trace(Tracer& tracer) const override {
        tracer.mark(items_);
        tracer.mark(captured_);
        tracer.mark(answers_);
    }

private:
    std::vector<Value> items_;
    std::vector<Value> captured_;
    std::vector<Value> answers_;
    std::size_t asked_ = 0;
    Ask ask_;
    Conclude conclude_;
};

Value each_item(Heap& heap, std::vector<Value> items, std::vector<Value> captured, EachItem::Ask ask,
                Conclude conclude) {
    return heap.make<EachItem>(std::move(items), std::move(captured), std::move(ask), std::move(conclude));
}

}  // namespace

Value call_later(Heap& heap, Block& block, const Value& self, std::vector<Value> arguments) {
    std::vector<Value> captured = arguments;
    captured.push_back(self);
    return each_item(
        heap, {&block}, std::move(captured),
        [self, arguments = std::move(arguments)](Director&, const Value& callee) {
            return Task::Step{Kind::call, callee, self, arguments};
        },
        [](Heap&, const auto&, const auto& answers) { return answers[0]; });
}

Value run_in_turn(Heap& heap, std::vector<Value> blocks, const Value& self) {
    return each_item(
        heap, std::move(blocks), {self},
        [self](Director&, const Value& block) { return Task::Step{Kind::call, block, self}; },
        [self](Heap&, const auto&, const auto&) { return self; });
}

Value send_to_each(Heap& heap, const Value& group, std::vector<Value> receivers, const Message& message,
                   const Value& argument) {
    return each_item(
        heap, std::move(receivers), {group, argument},
        [message, argument](Director& director, const Value& receiver) {
            return Task::Step{Kind::collect, deliver(director, receiver, message, argument)};
        },
        [group, is_query = message.suffix == Suffix::query || message.suffix == Suffix::index](
            Heap& home, const auto&, std::vector<Value> answers) {
            return is_query ? home.list(std::move(answers)) : group;
        });
}

Value run_each(Heap& heap, const std::vector<std::pair<Block*, Value>>& calls) {
    std::vector<Value> tasks;
    tasks.reserve(calls.size());
    for (const auto& [block, self] : calls) tasks.push_back(call_later(heap, *block, self, {}));
    return each_item(
        heap, std::move(tasks), {},
        [](Director&, const Value& task) { return Task::Step{Kind::collect, task}; },
        [](Heap&, const auto&, const auto&) { return Value(); });
}

Value ask_of_each(Heap& heap, std::vector<Value> items, Block& block, Conclude conclude) {
    return each_item(
        heap, std::move(items), {&block},
        [&block](Director&, const Value& item) { return Task::Step{Kind::call, &block, block.self, {item}}; },
        std::move(conclude));
}

}  // namespace oscar
