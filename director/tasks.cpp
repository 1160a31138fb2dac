#include "director/tasks.hpp"

#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/operators.hpp"

namespace oscar::inline director {
namespace {

using Kind = Task::Step::Kind;

/// Takes one step for each item, then makes its result from the answers.
class EachItem final : public Task {
public:
    using StepMaker = std::function<Step(Director&, const Value& item)>;

    /// `captured` lists the values that the two functions hold.
    EachItem(std::vector<Value> items, std::vector<Value> captured, StepMaker make_step, Finisher finish)
        : items_(std::move(items)),
          captured_(std::move(captured)),
          make_step_(std::move(make_step)),
          finish_(std::move(finish)) {}

    Step next(Director& director, const Value& last) override {
        if (next_item_ > 0) results_.push_back(last);
        if (next_item_ < items_.size()) return make_step_(director, resolved(items_[next_item_++]));
        return {Kind::done, finish_(director.heap, items_, std::move(results_))};
    }

    void trace(Tracer& tracer) const override {
        tracer.mark(items_);
        tracer.mark(captured_);
        tracer.mark(results_);
    }

private:
    std::vector<Value> items_;
    std::vector<Value> captured_;
    std::vector<Value> results_;
    std::size_t next_item_ = 0;
    StepMaker make_step_;
    Finisher finish_;
};

class Continuation final : public Task {
public:
    Continuation(const Value& first, const Value& owner, std::function<Value(const Value&)> rest)
        : first_(first), owner_(owner), rest_(std::move(rest)) {}

    Step next(Director& /*director*/, const Value& last) override {
        switch (steps_taken_++) {
            case 0: return {Kind::collect, first_};
            case 1: return {Kind::collect, rest_(last)};
            default: return {Kind::done, last};
        }
    }

    void trace(Tracer& tracer) const override {
        tracer.mark(first_);
        tracer.mark(owner_);
    }

private:
    Value first_;
    Value owner_;
    std::function<Value(const Value&)> rest_;
    int steps_taken_ = 0;
};

class PausingLoop final : public Task {
public:
    PausingLoop(const Value& owner, std::function<bool()> step) : owner_(owner), step_(std::move(step)) {}

    Step next(Director& /*director*/, const Value& /*last*/) override {
        if (has_ended_) return {Kind::done, owner_};
        if (std::exchange(has_paused_, true)) has_ended_ = !step_();
        return {Kind::pause};
    }

    void trace(Tracer& tracer) const override { tracer.mark(owner_); }

private:
    Value owner_;
    std::function<bool()> step_;
    bool has_paused_ = false;
    bool has_ended_ = false;
};

Value each_item(Heap& heap, std::vector<Value> items, std::vector<Value> captured,
                EachItem::StepMaker make_step, Finisher finish) {
    return heap.make<EachItem>(std::move(items), std::move(captured), std::move(make_step),
                               std::move(finish));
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
        [](Heap&, const auto&, const auto& results) { return results[0]; });
}

Value run_in_turn(Heap& heap, std::vector<Value> blocks, const Value& self) {
    return each_item(
        heap, std::move(blocks), {self},
        [self](Director&, const Value& block) { return Task::Step{Kind::call, block, self}; },
        [self](Heap&, const auto&, const auto&) { return self; });
}

Value send_to_each(Heap& heap, const Value& group, std::vector<Value> receivers, const Message& message,
                   const Value& argument) {
    std::vector<Value> captured = message.indices;
    captured.insert(captured.end(), {group, argument});
    return each_item(
        heap, std::move(receivers), std::move(captured),
        [message, argument](Director& director, const Value& receiver) {
            return Task::Step{Kind::collect, deliver(director, receiver, message, argument)};
        },
        [group, is_query = message.suffix == Suffix::query || message.suffix == Suffix::index](
            Heap& result_heap, const auto&, std::vector<Value> results) {
            return is_query ? result_heap.list(std::move(results)) : group;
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

Value followed_by(Heap& heap, const Value& first, const Value& owner,
                  std::function<Value(const Value&)> rest) {
    return heap.make<Continuation>(first, owner, std::move(rest));
}

Value pausing_loop(Heap& heap, const Value& owner, std::function<bool()> step) {
    return heap.make<PausingLoop>(owner, std::move(step));
}

Value map_task(Heap& heap, std::vector<Value> items, Block& block, Finisher finish) {
    return each_item(
        heap, std::move(items), {&block},
        [&block](Director&, const Value& item) { return Task::Step{Kind::call, &block, block.self, {item}}; },
        std::move(finish));
}

}  // namespace oscar::inline director
