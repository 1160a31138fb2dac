#include <fmt/core.h>

#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "director/director.hpp"
#include "director/interpreter/dispatch.hpp"
#include "director/interpreter/interpreter.hpp"
#include "director/values/operators.hpp"

namespace oscar {
namespace {

/// What `-D name=text` gives a variable whose own value is `original`.
Value defined_value(Heap& heap, std::string_view text, const Value& original) {
    if (original.is(Type::text)) return heap.text(std::string(text));
    text = trimmed(text);
    if (text == "true" || text == "false") return Value::boolean(text == "true");
    if (text == "nil") return {};
    if (const auto number = parse_number(text)) return *number;
    if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
    if (!original.is(Type::list) && text.find(',') == std::string_view::npos) {
        const bool is_quoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
        return heap.text(std::string(is_quoted ? text.substr(1, text.size() - 2) : text));
    }
    std::vector<Value> items;
    while (!text.empty()) {
        const std::string_view item = text.substr(0, text.find(','));
        items.push_back(defined_value(heap, item, {}));
        text.remove_prefix(std::min(item.size() + 1, text.size()));
    }
    return heap.list(std::move(items));
}

void define_variable(Director& director, Global& global, const Value& value) {
    const auto given = director.options.definitions.find(global.name);
    const bool overridden = given != director.options.definitions.end();
    director.globals.define(global, Global::Kind::variable,
                            overridden ? defined_value(director.heap, given->second, value) : value,
                            director.place());
}

Value value_of(const Global& global) {
    const Value& value = global.value();
    if (!global.is_known()) throw global.unknown();
    return value;
}

Value function_of(const Global& global, const Value& variable) {
    if (variable.is(Type::block)) return variable;
    if (global.function == nullptr) throw global.unknown_function();
    return global.function;
}

Value make_block(Heap& heap, Code* code, const Block& around, const Value* registers) {
    auto* block = heap.make<Block>(code);
    block->self = registers[0];
    block->home = around.home;
    for (const Code::Capture& capture : code->captures) {
        block->captures.push_back(capture.in_register ? registers[capture.index].as<Box>()
                                                      : around.captures[capture.index]);
    }
    return block;
}

Value send_to_super(Director& director, const Block& method, const Value& self, const Message& message,
                    const Value& argument) {
    if (method.home == nullptr) throw Error("`super` means something only in a class's method");
    return deliver(director, self, message, argument, method.home);
}

void check_start(const Value& receiver) {
    const auto* object = receiver.as<Object>();
    if (object == nullptr || !object->type().traits.start_ends_statement) return;
    throw Error("this comes after `start!`, when the whole scene has already run")
        .hint("move `start!` to the end of the statement");
}

}  // namespace

std::optional<Value> Interpreter::execute(Fiber& fiber) {
    Heap& heap = director_.heap;
    Globals& globals = director_.globals;
    Fiber::Frame* frame = nullptr;
    const Code* code = nullptr;
    Value* r = nullptr;
    // Calls move the frames and the stack.
    const auto reload = [&] {
        frame = &fiber.frames_.back();
        code = frame->block->code;
        r = &fiber.stack_[frame->base];
    };
    /// True when that was the fiber's last frame.
    const auto leave = [&](Value result) {
        r[0] = result;
        fiber.frames_.pop_back();
        if (!fiber.frames_.empty()) reload();
        return fiber.frames_.empty();
    };
    reload();
    while (true) {
        const Instruction& i = *frame->next++;
        const auto go = [&] { frame->next = code->instructions.data() + i.c; };
        const auto on_numbers = [&] { return r[i.b].is_number() && r[i.c].is_number(); };
        const auto general = [&] { return arithmetic(heap, i.sign, r[i.b], r[i.c]); };
        switch (i.op) {
            case Op::constant: r[i.a] = code->constants[i.b]; break;
            case Op::move: r[i.a] = r[i.b]; break;
            case Op::list: r[i.a] = heap.list(std::vector<Value>(r + i.b, r + i.b + i.c)); break;

            case Op::get_global: r[i.a] = value_of(globals[i.b]); break;
            case Op::forward_if_unknown:
                if (globals[i.b].is_known() || Tracked::binding_is_running()) break;
                r[i.a] = heap.make<Forward>(globals[i.b], fiber.place());
                go();
                break;
            case Op::define_global: define_variable(director_, globals[i.b], r[i.a]); break;
            case Op::set_global: globals[i.b].value.set(r[i.a]); break;
            case Op::get_function: r[i.a] = function_of(globals[i.b], globals[i.b].value()); break;
            case Op::function_or_block: r[i.a] = function_of(globals[i.b], r[i.a]); break;
            case Op::define_function: globals[i.b].function = r[i.a].as<Block>(); break;

            case Op::make_box: r[i.a] = heap.make<Box>(r[i.b]); break;
            case Op::get_box: r[i.a] = r[i.b].as<Box>()->value(); break;
            case Op::set_box: r[i.b].as<Box>()->value.set(r[i.a]); break;
            case Op::get_capture: r[i.a] = frame->block->captures[i.b]; break;
            case Op::make_block: r[i.a] = make_block(heap, code->blocks[i.b], *frame->block, r); break;

            case Op::add: r[i.a] = on_numbers() ? r[i.b].number() + r[i.c].number() : general(); break;
            case Op::subtract: r[i.a] = on_numbers() ? r[i.b].number() - r[i.c].number() : general(); break;
            case Op::multiply: r[i.a] = on_numbers() ? r[i.b].number() * r[i.c].number() : general(); break;
            case Op::arithmetic: r[i.a] = general(); break;
            case Op::negate: r[i.a] = arithmetic(heap, '-', 0.0, r[i.b]); break;
            case Op::logical_not: r[i.a] = Value::boolean(!is_true(r[i.b])); break;
            case Op::equal: r[i.a] = Value::boolean(equal(r[i.b], r[i.c])); break;
            case Op::less:
                r[i.a] = Value::boolean(on_numbers() ? r[i.b].number() < r[i.c].number()
                                                     : less(r[i.b], r[i.c], false));
                break;
            case Op::less_equal: r[i.a] = Value::boolean(less(r[i.b], r[i.c], true)); break;
            case Op::element:
                r[i.a] = r[i.b].is(Type::object)
                             ? director_.send(r[i.b], Message{.suffix = Suffix::index}, r[i.c])
                             : element(r[i.b], r[i.c]);
                break;

            case Op::jump: go(); break;
            case Op::jump_if_false:
                if (!is_true(r[i.a])) go();
                break;
            case Op::jump_if_true:
                if (is_true(r[i.a])) go();
                break;
            case Op::jump_if_object:
                if (r[i.a].is(Type::object)) go();
                break;
            case Op::jump_unless_variable:
                if (globals[i.b].kind != Global::Kind::variable) go();
                break;
            case Op::loop:
                check_interrupt();
                pause_point();
                go();
                break;
            case Op::begin_for:
                if (!r[i.a].is(Type::list)) r[i.a] = heap.list(items_of(r[i.a], "`for`"));
                r[i.a + 1] = 0.0;
                break;
            case Op::next_item: {
                const std::vector<Value>& items = r[i.b].as<List>()->items;
                const double position = r[i.b + 1].number();
                r[i.b + 1] = position + 1;
                if (position < static_cast<double>(items.size())) {
                    r[i.a] = resolved(items[static_cast<std::size_t>(position)]);
                } else {
                    go();
                }
                break;
            }

            case Op::call:
                if (!call_block(fiber, frame->base + i.a, i.b)) return std::nullopt;
                reload();
                break;
            case Op::send:
                if (!send(fiber, frame->base + i.a, code->messages[i.b])) return std::nullopt;
                reload();
                break;
            case Op::send_super:
                accept(fiber, frame->base + i.a,
                       send_to_super(director_, *frame->block, r[i.a], code->messages[i.b], r[i.a + 1]));
                reload();
                break;
            case Op::check_start: check_start(r[i.a]); break;
            case Op::step_task:
                if (const auto result = step_task(fiber)) {
                    if (leave(*result)) return result;
                }
                reload();
                break;
            case Op::throw_value: thrown_ = r[i.a]; throw Error(to_text(thrown_), Error::Kind::thrown);
            case Op::return_value:
                if (leave(r[i.a])) return r[0];
                break;
        }
    }
}

}  // namespace oscar
