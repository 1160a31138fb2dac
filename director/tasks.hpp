#pragma once

// Tasks: native work that needs script code run on its behalf, such as `map`.

#include "director/bytecode/code.hpp"
#include "director/values/heap.hpp"

namespace oscar::inline director {

/// Native code returns a task instead of calling back, and the interpreter steps it on the script's own
/// fiber. So `wait` works inside a task, and recursion through one cannot overflow the native stack.
class Task : public Cell {
public:
    static constexpr Type value_type = Type::task;

    struct Step {
        enum class Kind : std::uint8_t {
            done,     ///< `value` is the result.
            call,     ///< `value` is a block to call.
            collect,  ///< `value` came from `deliver`, and may be a task that must run first.
            pause,    ///< Hands control to whoever runs the script; see Interpreter::begin.
        };
        Kind kind;
        Value value;
        Value self;
        std::vector<Value> arguments;
    };

    /// `last` is the result of the step before.
    virtual Step next(Director& director, const Value& last) = 0;
};

/// A task that calls one block and gives its result.
Value call_later(Heap& heap, Block& block, const Value& self, std::vector<Value> arguments);
/// A task that calls each block with no arguments, and gives `self`.
Value run_in_turn(Heap& heap, std::vector<Value> blocks, const Value& self);
/// A task that sends a message to each receiver. A query gives the list of answers, anything else `group`.
Value send_to_each(Heap& heap, const Value& group, std::vector<Value> receivers, const Message& message,
                   const Value& argument);
/// A task that calls each block with its own `self`.
Value run_each(Heap& heap, const std::vector<std::pair<Block*, Value>>& calls);
/// A task that runs the task `first`, and then gives what `rest` makes of its result, which may be a task
/// too. It keeps `owner` alive for `rest`.
Value followed_by(Heap& heap, const Value& first, const Value& owner,
                  std::function<Value(const Value&)> rest);
/// A task that calls `step` until that gives false, and then gives `owner`. It pauses before each call, and
/// after the last.
Value pausing_loop(Heap& heap, const Value& owner, std::function<bool()> step);

using Finisher = std::function<Value(Heap&, const std::vector<Value>& items, std::vector<Value> results)>;
/// A task that calls the block with each item, and gives what `finish` makes of the results.
Value map_task(Heap& heap, std::vector<Value> items, Block& block, Finisher finish);

}  // namespace oscar::inline director
