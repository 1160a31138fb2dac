#pragma once

// The bytecode, and the heap cells that hold it: compiled code, closures (blocks) and captured variables.

#include <span>

#include "director/bytecode/message.hpp"
#include "director/slots/slot.hpp"

namespace oscar::parser {
struct Node;
}

namespace oscar::inline director {

class Class;
class Director;

/// The instructions of a register machine. `a`, `b` and `c` are registers unless said otherwise, and the
/// result goes to `a`. Register 0 is `self`, and the arguments follow it.
enum class Op : std::uint8_t {
    constant,  ///< constant b
    move,
    list,  ///< of the c registers from b on

    get_global,          ///< global b
    forward_if_unknown,  ///< if global b is unknown: a forward, and go to c
    define_global,       ///< `let` global b = a
    set_global,          ///< global b = a
    get_function,        ///< global b's value if that is a block, else its function
    function_or_block,   ///< leaves a block in a; replaces anything else by global b's function
    define_function,     ///< global b's function = a

    make_box,  ///< a captured variable, holding b
    get_box,
    set_box,      ///< box b = a
    get_capture,  ///< the box that is capture b
    make_block,   ///< of code b

    add,
    subtract,
    multiply,
    arithmetic,  ///< any other operator; its sign is in `sign`
    negate,
    logical_not,
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    element,  ///< b[c]

    jump,                  ///< to c
    jump_if_false,         ///< a; to c
    jump_if_true,          ///< a; to c
    jump_if_object,        ///< a; to c
    jump_unless_variable,  ///< global b; to c
    loop,                  ///< back to c
    begin_for,             ///< a: what to go through, which becomes a list; then the position and the count
    begin_range,  ///< if a is `range`, with b arguments: a is its first number and a + 3 its step; go to c
    next_item,    ///< of the loop at b, into a; at its end go to c

    call,           ///< block a, with the b registers after it
    send,           ///< to a, message b, argument a + 1
    send_super,     ///< the same, looked up above the method's class
    send_indexed,   ///< a `send` with c indices after the argument; `sign` is '.' for the form `a.b[i] = x`
    build_parts,    ///< runs the `parts` blocks whose inputs have changed
    check_start,    ///< a setter follows the `start!` that a is about to get
    offer_formula,  ///< object a has had its `text` set to what block b gives
    step_task,      ///< see Task
    throw_value,    ///< a
    return_value,   ///< a
};

struct Instruction {
    Op op;
    char sign = 0;
    bool c_is_constant = false;  ///< For arithmetic and comparisons.
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::uint32_t c = 0;
};

/// A compiled script, function, method or block.
struct Code final : Cell {
    /// Where a new block finds one of its captured variables.
    struct Capture {
        bool in_register;  ///< Of the code around it; otherwise among that code's own captures.
        std::uint32_t index;
        std::string name;
    };
    /// An error at an instruction in [begin, end) goes to `target`, with its value in `variable`.
    struct Handler {
        std::uint32_t begin;
        std::uint32_t end;
        std::uint32_t target;
        std::uint32_t variable;
    };

    /// The instructions in [begin, end) work out the argument of a setter for the object in `receiver`.
    struct SetterArgument {
        std::uint32_t begin;
        std::uint32_t end;
        std::uint32_t receiver;
        int outer;  ///< The index of the one that it lies in, or -1.
    };

    void trace(Tracer& tracer) const override {
        tracer.mark(constants);
        tracer.mark(blocks);
    }
    std::size_t extra_bytes() const override { return instructions.size() * sizeof(Instruction); }

    std::string name;  ///< For errors: "the function `nap`".
    std::shared_ptr<const Source> source;
    Span text;                                   ///< Of a block or a function, for a surface to read.
    std::shared_ptr<const parser::Node> syntax;  ///< That text's tree, once a surface has parsed it.
    std::uint32_t parameters = 0;
    std::uint32_t registers = 1;
    std::vector<Instruction> instructions;
    std::vector<Span> spans;  ///< One for each instruction.
    std::vector<Value> constants;
    std::vector<Message> messages;
    std::vector<Code*> blocks;
    std::vector<Capture> captures;
    std::vector<Handler> handlers;                 ///< Inner ones first.
    std::vector<SetterArgument> setter_arguments;  ///< By their beginnings.
    std::string name_for_self;  ///< In a copy's binding: the original's name, which its text still has.
    bool is_disabled = false;   ///< Set once a client's code has failed; it then only gives nil.
};

/// A variable that a block has captured. It is a slot, since a binding may depend on it.
struct Box final : Cell {
    static constexpr Type value_type = Type::box;
    explicit Box(const Value& initial) : value(initial) {}
    void trace(Tracer& tracer) const override { value.trace(tracer); }

    Slot<Value> value;
};

using Arguments = std::span<const Value>;

/// The `max_arguments` of a variadic function.
inline constexpr std::uint32_t unlimited_arguments = 0xFFFFFFFF;

/// Describes a built-in function, for both calls and help.
struct NativeFunction {
    const char* signature;  ///< "round(x, digits)"
    std::uint32_t min_arguments;
    std::uint32_t max_arguments;
    const char* help;
    Value (*run)(Director&, Arguments);
};

/// Anything that can be called.
struct Block final : Cell {
    static constexpr Type value_type = Type::block;
    explicit Block(Code* compiled) : code(compiled) {}
    explicit Block(const NativeFunction& function) : native(&function) {}
    void trace(Tracer& tracer) const override {
        tracer.mark(code);
        tracer.mark(self);
        tracer.mark(maker);
        tracer.mark(captures);
    }

    Code* code = nullptr;
    const NativeFunction* native = nullptr;
    Value self;                         ///< The enclosing `self`; unused when run as an action or a method.
    const Class* home_class = nullptr;  ///< The class whose method it is, or is inside of.
    Value maker;                        ///< For a binding: the object whose `init` or `parts` made it.
    bool is_initialiser = false;        ///< It is a class's `init`, or gives a slot its default.
    std::vector<Box*> captures;
};

}  // namespace oscar::inline director
