#pragma once

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "director/interpreter/code.hpp"

namespace oscar {

inline constexpr std::size_t deepest_calls = 10'000;

/// A line of execution with its own stack. Nothing of it is on the machine's stack while it is suspended.
class Fiber {
public:
    void trace(Tracer& tracer) const;
    /// Where it is running or waiting.
    Place place() const;

private:
    friend class Interpreter;

    struct Frame {
        Block* block;
        const Instruction* next;
        std::size_t base;  ///< Where register 0 is on the stack. The result goes there too.
    };

    mutable std::vector<Value> stack_;  ///< Tracing wipes the unused part.
    std::vector<Frame> frames_;
};

class Interpreter {
public:
    explicit Interpreter(Director& director);

    /// Runs a block to its end, on a fiber of its own that cannot wait.
    Value call(Block& block, const Value& self, Arguments arguments);
    /// If `result` is a task, runs it to its end in the same way.
    Value finish(const Value& result);

    /// Sets an idle fiber to run a task.
    void prepare(Fiber& fiber, const Value& task);
    /// Runs a fiber until it ends (true) or waits (false). `answer` is what its last `wait` gives.
    bool resume(Fiber& fiber, const Value& answer);

    /// The innermost fiber that is running.
    const Fiber* running() const { return running_.empty() ? nullptr : running_.back(); }
    Place place() const;
    void trace(Tracer& tracer) const;

private:
    Fiber& spare_fiber();
    /// Nothing if the fiber was suspended. Handles errors; `execute` is the loop itself.
    std::optional<Value> run(Fiber& fiber);
    std::optional<Value> execute(Fiber& fiber);
    bool catch_error(Fiber& fiber, const Error& error);
    static void add_chain(const Fiber& fiber, Error& error);

    static void enter(Fiber& fiber, Block& block, std::size_t base, std::size_t arguments);
    /// Puts a native result in a register, or starts it there if it is a task. False if it suspends the
    /// fiber.
    bool accept(Fiber& fiber, std::size_t slot, const Value& result);
    bool call_block(Fiber& fiber, std::size_t base, std::size_t arguments);
    bool send(Fiber& fiber, std::size_t base, const Message& message);
    std::optional<Value> step_task(Fiber& fiber);
    void pause_point();

    Director& director_;
    Block* task_runner_;
    std::vector<Fiber*> running_;
    std::vector<std::unique_ptr<Fiber>> spare_fibers_;  ///< One for each depth of `running_`.
    Value thrown_;
};

}  // namespace oscar
