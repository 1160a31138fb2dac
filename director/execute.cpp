#include <cmath>

#include "base/interrupt.hpp"
#include "director/definitions.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/interpreter.hpp"
#include "director/intrinsics.hpp"
#include "director/operators.hpp"
#include "director/parts.hpp"
#include "director/slots/input_recorder.hpp"
#include "director/values/budget.hpp"

namespace oscar::inline director {
namespace {

[[noreturn, gnu::noinline]] void throw_unknown(const Global& global, bool as_function) {
    const Error error = as_function ? global.unknown_function() : global.unknown();
    // Only a binding may use a name before it is made. Anywhere else it is a mistake, and not waited for.
    if (!SlotBase::binding_is_running()) global.owner.director.part_builder().missing_name = nullptr;
    throw Error(error);
}

Block* function_of(const Global& global, const Value& variable) {
    if (variable.is(Type::block)) return variable.as<Block>();
    if (global.function == nullptr) throw_unknown(global, true);
    return global.function;
}

Value make_block(Heap& heap, Code* code, const Block& enclosing, const Value* registers) {
    auto* block = heap.make<Block>(code);
    block->self = registers[0];
    block->home_class = enclosing.home_class;
    for (const Code::Capture& capture : code->captures) {
        block->captures.push_back(capture.in_register ? registers[capture.index].as<Box>()
                                                      : enclosing.captures[capture.index]);
    }
    return block;
}

Value send_to_super(Director& director, const Block& method, const Value& self, const Message& message,
                    const Value& argument) {
    if (method.home_class == nullptr) throw Error("`super` means something only in a class's method");
    return deliver(director, self, message, argument, method.home_class);
}

void check_start(const Value& receiver) {
    const auto* object = receiver.as<Object>();
    if (object == nullptr || !object->type().traits.start_ends_statement) return;
    throw Error("this comes after `start!`, when the whole scene has already run")
        .hint("move `start!` to the end of the statement");
}

/// The class's member for a message, or null if the object needs the full look-up of `deliver`.
const Member* plain_member(const Object* object, const Message& message) {
    const bool is_plain = object != nullptr && message.rest.empty() && object->is_ordinary();
    return is_plain ? object->type().find(message.name) : nullptr;
}

/// The fast path that reads a script class's slot, or writes a number to it. False if `deliver` is needed.
bool use_script_slot(Object& object, const Member& member, const Message& message, Value* registers) {
    if (member.script_index < 0) return false;
    Slot<Value>* slot = object.script_slot_at(member.script_index, message.name);
    if (slot == nullptr || slot->is_watched()) return false;
    const Value& old = (*slot)();
    if (message.suffix == Suffix::query) {
        if (old.is(Type::forward) || old.is(Type::object)) return false;
        registers[0] = old;
        return true;
    }
    if (!changes_slot(message.suffix) || !registers[1].is_number()) return false;
    double number = registers[1].number();
    if (message.suffix != Suffix::set) {
        if (!old.is_number()) return false;
        number = message.suffix == Suffix::add ? old.number() + number
                                               : arithmetic(sign_of(message.suffix), old.number(), number);
    }
    if (!std::isfinite(number)) return false;
    active_execution->cause = message.cause;
    slot->set(number);
    return true;
}

/// Puts the loop's next item in `item`; false at its end. See Op::begin_for for the registers.
bool take_next_item(Value* loop, Value& item) {
    const double position = loop[1].number();
    if (position >= loop[2].number()) return false;
    loop[1] = position + 1;
    if (loop[0].is_number()) {
        item = loop[0].number() + position * loop[3].number();
    } else {
        item = resolved(loop[0].as<List>()->items[static_cast<std::size_t>(position)]);
    }
    return true;
}

bool begin_range(Value* loop, std::size_t arguments) {
    const auto numbers = as_range_call(loop[0], Arguments(loop + 1, arguments));
    if (!numbers) return false;
    loop[0] = numbers->from;
    loop[1] = 0.0;
    loop[2] = numbers->count;
    loop[3] = numbers->step;
    return true;
}

}  // namespace

// The cases that loops spend their time in are written out here. All others go through `execute_rare`, which
// keeps this function small enough for its variables to stay in the processor's registers.
[[gnu::flatten]] std::optional<Value> Interpreter::execute(Fiber& fiber) {
    Fiber::Frame* frame = &fiber.frames_.back();
    const Instruction* next = frame->next;
    const Code* code = frame->block->code;
    Value* r = &fiber.stack_[frame->base];

    while (true) {
        const Instruction& i = *next++;
        frame->next = next;
        const auto right = [&]() -> const Value& {
            return (i.c_is_constant ? code->constants.data() : r)[i.c];
        };
        const auto calculate = [&](char sign) {
            const Value& c = right();
            if (r[i.b].is_number() && c.is_number()) [[likely]] {
                r[i.a] = arithmetic(sign, r[i.b].number(), c.number());
            } else {
                r[i.a] = arithmetic(director_.heap, sign, r[i.b], c);
            }
        };
        // The jump that nearly always follows a comparison is taken at once.
        const auto compare = [&](Op op, auto on_numbers) {
            const Value& c = right();
            const bool holds = r[i.b].is_number() && c.is_number() ? on_numbers(r[i.b].number(), c.number())
                                                                   : holds_between(op, r[i.b], c);
            r[i.a] = Value::boolean(holds);
            if (next->op == Op::jump_if_false && next->a == i.a)
                next = holds ? next + 1 : &code->instructions[next->c];
        };
        const auto enter_at_once = [&](Block& block, std::size_t arguments) {
            const std::size_t base = frame->base + i.a;
            enter(fiber, block, base, arguments);
            frame = &fiber.frames_.back();
            code = block.code;
            next = code->instructions.data();
            r = &fiber.stack_[base];
        };

        switch (i.op) {
            case Op::constant: r[i.a] = code->constants[i.b]; continue;
            case Op::move:
                r[i.a] = r[i.b];
                // A receiver and its argument come as a pair.
                if (next->op == Op::move) {
                    r[next->a] = r[next->b];
                    ++next;
                }
                continue;
            case Op::get_global: {
                const Global& global = director_.globals[i.b];
                r[i.a] = global.value();
                if (!global.is_known()) throw_unknown(global, false);
                continue;
            }
            case Op::set_global: director_.globals[i.b].value.set(r[i.a]); continue;
            case Op::get_function: {
                const Global& global = director_.globals[i.b];
                r[i.a] = function_of(global, global.value());
                continue;
            }
            case Op::get_box: r[i.a] = r[i.b].as<Box>()->value(); continue;
            case Op::set_box: r[i.b].as<Box>()->value.set(r[i.a]); continue;
            case Op::get_capture: r[i.a] = frame->block->captures[i.b]; continue;

            case Op::add: calculate('+'); continue;
            case Op::subtract: calculate('-'); continue;
            case Op::multiply: calculate('*'); continue;
            case Op::arithmetic: calculate(i.sign); continue;
            case Op::logical_not: r[i.a] = Value::boolean(!is_true(r[i.b])); continue;
            case Op::equal: compare(Op::equal, std::equal_to()); continue;
            case Op::not_equal: compare(Op::not_equal, std::not_equal_to()); continue;
            case Op::less: compare(Op::less, std::less()); continue;
            case Op::less_equal: compare(Op::less_equal, std::less_equal()); continue;
            case Op::greater: compare(Op::greater, std::greater()); continue;
            case Op::greater_equal: compare(Op::greater_equal, std::greater_equal()); continue;

            case Op::jump: next = &code->instructions[i.c]; continue;
            case Op::jump_if_false:
                if (!is_true(r[i.a])) next = &code->instructions[i.c];
                continue;
            case Op::jump_if_true:
                if (is_true(r[i.a])) next = &code->instructions[i.c];
                continue;
            case Op::jump_if_object:
                if (r[i.a].is(Type::object)) next = &code->instructions[i.c];
                continue;
            case Op::jump_unless_variable:
                if (director_.globals[i.b].kind != Global::Kind::variable) next = &code->instructions[i.c];
                continue;
            case Op::loop:
                check_interrupt();
                spend_steps();
                if (director_.heap.wants_collection()) gc_safepoint();
                next = &code->instructions[i.c];
                if (next->op == Op::next_item && take_next_item(r + next->b, r[next->a])) ++next;
                continue;
            case Op::next_item:
                if (!take_next_item(r + i.b, r[i.a])) next = &code->instructions[i.c];
                continue;

            case Op::call:
                if (Block* block = r[i.a].as<Block>(); block != nullptr && block->code != nullptr)
                    [[likely]] {
                    enter_at_once(*block, i.b);
                    r[0] = block->self;
                    continue;
                }
                if (!call_native(fiber, frame->base + i.a, i.b)) return std::nullopt;
                break;
            case Op::send: {
                const Message& message = code->messages[i.b];
                auto* object = r[i.a].as<Object>();
                if (const Member* member = plain_member(object, message)) {
                    const MethodInfo* method = member->method(message.suffix);
                    if (method != nullptr && method->body != nullptr && !r[i.a + 1].is(Type::forward)) {
                        enter_at_once(*method->body, takes_argument(message.suffix) ? 1 : 0);
                        continue;
                    }
                    if (use_script_slot(*object, *member, message, r + i.a)) continue;
                }
                if (!send(fiber, frame->base + i.a, message)) return std::nullopt;
                break;
            }
            case Op::build_parts:
                if (!director_.execution.has_stale_parts) [[likely]]
                    continue;
                director_.build_stale_parts();
                break;
            case Op::return_value:
                r[0] = r[i.a];
                r -= frame->base;
                fiber.frames_.pop_back();
                if (fiber.frames_.empty()) return r[0];
                r += (--frame)->base;
                next = frame->next;
                code = frame->block->code;
                continue;
            default:
                if (!execute_rare(fiber, i))
                    return fiber.frames_.empty() ? std::optional(fiber.stack_[0]) : std::nullopt;
        }
        // A call has begun or ended, which may also have moved the stack.
        frame = &fiber.frames_.back();
        next = frame->next;
        code = frame->block->code;
        r = &fiber.stack_[frame->base];
    }
}

[[gnu::noinline]] bool Interpreter::execute_rare(Fiber& fiber, const Instruction& i) {
    Heap& heap = director_.heap;
    Globals& globals = director_.globals;
    Fiber::Frame& frame = fiber.frames_.back();
    const Code& code = *frame.block->code;
    Value* const r = &fiber.stack_[frame.base];
    switch (i.op) {
        case Op::list:
            r[i.a] = i.c == 3 && r[i.b].is_number() && r[i.b + 1].is_number() && r[i.b + 2].is_number()
                         ? heap.triple(r[i.b].number(), r[i.b + 1].number(), r[i.b + 2].number())
                         : heap.list(std::vector<Value>(r + i.b, r + i.b + i.c));
            break;
        case Op::forward_if_unknown:
            if (globals[i.b].is_known() || SlotBase::binding_is_running()) break;
            r[i.a] = heap.make<Forward>(globals[i.b], fiber.current_span());
            frame.next = &code.instructions[i.c];
            break;
        case Op::define_global: define_variable(director_, globals[i.b], r[i.a]); break;
        case Op::function_or_block: r[i.a] = function_of(globals[i.b], r[i.a]); break;
        case Op::define_function:
            SlotBase::note_change();
            globals[i.b].function = r[i.a].as<Block>();
            break;
        case Op::make_box:
            r[i.a] = heap.make<Box>(r[i.b]);
            if (director_.execution.recorder != nullptr && !SlotBase::binding_is_running())
                director_.execution.recorder->saw_write(r[i.a].as<Box>()->value);
            break;
        case Op::make_block: r[i.a] = make_block(heap, code.blocks[i.b], *frame.block, r); break;
        case Op::negate: r[i.a] = arithmetic(heap, '-', 0.0, r[i.b]); break;
        case Op::element:
            r[i.a] = r[i.b].is(Type::object)
                         ? director_.send(r[i.b], Message{.suffix = Suffix::index}, r[i.c])
                         : element(r[i.b], r[i.c]);
            break;
        case Op::begin_range:
            if (begin_range(r + i.a, i.b)) frame.next = &code.instructions[i.c];
            break;
        case Op::begin_for:
            if (!r[i.a].is(Type::list)) r[i.a] = heap.list(items_of(r[i.a], "`for`"));
            r[i.a + 1] = 0.0;
            r[i.a + 2] = static_cast<double>(r[i.a].as<List>()->items.size());
            break;
        case Op::send_super:
            return accept(fiber, frame.base + i.a,
                          send_to_super(director_, *frame.block, r[i.a], code.messages[i.b], r[i.a + 1]));
        case Op::send_indexed: return send_indexed(fiber, frame.base + i.a, code.messages[i.b], i);
        case Op::check_start: check_start(r[i.a]); break;
        case Op::offer_formula:
            if (auto* object = r[i.a].as<Object>()) object->saw_formula(*r[i.b].as<Block>());
            break;
        case Op::step_task: return step_task(fiber);
        default: thrown_ = r[i.a]; throw Error(to_text(thrown_), Error::Kind::thrown);
    }
    return true;
}

[[gnu::noinline]] bool Interpreter::holds_between(Op comparison, const Value& left, const Value& right) {
    if (comparison == Op::equal || comparison == Op::not_equal)
        return equal(left, right) == (comparison == Op::equal);
    const bool or_equal = comparison == Op::less_equal || comparison == Op::greater_equal;
    const bool is_less = comparison == Op::less || comparison == Op::less_equal;
    return less(is_less ? left : right, is_less ? right : left, or_equal);
}

}  // namespace oscar::inline director
