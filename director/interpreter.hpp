#pragma once

// The bytecode interpreter, and the fibers on which scripts run and wait.

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "director/bytecode/code.hpp"
#include "director/values/budget.hpp"

namespace oscar::inline director {

inline constexpr std::size_t max_call_depth = 10'000;

/// "`name` takes 2 arguments, not 3"
Error wrong_argument_count(const std::string& name, std::size_t min_count, std::size_t max_count,
                           std::size_t given);

/// A coroutine with its own value stack. Nothing of it is on the native stack while it is suspended.
class Fiber {
public:
    void trace(Tracer& tracer) const;
    /// Where it is running or waiting.
    SourceSpan current_span() const;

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

class Object;

class Interpreter {
public:
    explicit Interpreter(Director& director);

    /// Runs a block to its end, on a fiber of its own that cannot wait.
    Value call(Block& block, const Value& self, Arguments arguments);
    /// If `result` is a task, runs it to its end in the same way.
    Value finish(const Value& result);

    /// Starts a block or a task on the main fiber, the only one that tasks can pause. Gives its result, or
    /// nothing if it has paused. A paused fiber still counts as running, so `current_span` tells where it
    /// stands, and `call` works on top of it.
    std::optional<Value> begin(const Value& work);
    /// Runs the paused main fiber as far as its next pause or its end.
    std::optional<Value> proceed();
    bool is_paused() const { return paused_cause_.has_value(); }
    /// Whether a task that pauses now would hand control back. It cannot with native code beneath it.
    bool can_pause() const { return running_.size() == 1 && running_[0] == &main_fiber_; }

    /// Sets an idle fiber to run a task.
    void prepare(Fiber& fiber, const Value& task);
    /// Runs a fiber until it ends (true) or waits (false). `answer` is what its last `wait` gives.
    bool resume(Fiber& fiber, const Value& answer);

    /// The innermost fiber that is running.
    const Fiber* running() const { return running_.empty() ? nullptr : running_.back(); }
    SourceSpan current_span() const;
    /// The span of the top-level statement that is running.
    SourceSpan outermost_span() const;
    /// The object whose `init` or slot's default the running fiber is in, at any depth of calls. May be null.
    Object* initialised_object() const;
    /// The receivers of the setters whose arguments are being worked out.
    std::vector<Value> receivers_being_set() const;
    /// The console whose code has set off what is running, or 0.
    std::uint64_t client() const;
    void trace(Tracer& tracer) const;

private:
    Fiber& spare_fiber();
    std::optional<Value> run_main_fiber();
    /// Gives nullopt if the fiber was suspended. Handles errors; `execute` is the loop itself.
    std::optional<Value> run(Fiber& fiber);
    std::optional<Value> execute(Fiber& fiber);
    /// False if the fiber has ended or been suspended.
    bool execute_rare(Fiber& fiber, const Instruction& i);
    static bool holds_between(Op comparison, const Value& left, const Value& right);
    bool catch_error(Fiber& fiber, const Error& error);
    static void add_call_chain(const Fiber& fiber, Error& error);
    /// After an error, disables the outermost client code on the fiber, which then gives nil. False if there
    /// is none, or if another running fiber also holds client code.
    bool disable_client_code(Fiber& fiber, const Error& error);

    [[gnu::always_inline]] static void enter(Fiber& fiber, Block& block, std::size_t base,
                                             std::size_t arguments) {
        const Code& code = *block.code;
        check_interrupt();
        spend_steps();
        if (arguments != code.parameters || fiber.frames_.size() == fiber.frames_.capacity() ||
            fiber.stack_.size() < base + code.registers) [[unlikely]] {
            grow_stack(fiber, code, base, arguments);
        }
        fiber.frames_.push_back({&block, code.instructions.data(), base});
    }
    /// The slow path of `enter`. Throws if the argument count is wrong or calls are nested too deeply.
    static void grow_stack(Fiber& fiber, const Code& code, std::size_t base, std::size_t arguments);
    /// Puts a native result in a register, or starts it there if it is a task. False if it suspends the
    /// fiber.
    bool accept(Fiber& fiber, std::size_t slot, const Value& result);
    bool call_native(Fiber& fiber, std::size_t base, std::size_t arguments);
    bool send(Fiber& fiber, std::size_t base, const Message& message);
    /// Like `send`, for the instruction `send_indexed`.
    bool send_indexed(Fiber& fiber, std::size_t base, Message message, const Instruction& i);
    bool step_task(Fiber& fiber);
    void gc_safepoint();

    Director& director_;
    Block* task_runner_;
    std::vector<Fiber*> running_;
    std::vector<std::unique_ptr<Fiber>> spare_fibers_;  ///< One for each depth of `running_`.
    Fiber main_fiber_;
    std::optional<Cause>
        paused_cause_;  ///< While the main fiber is paused, the cause that it was working for.
    Value thrown_;
};

}  // namespace oscar::inline director
